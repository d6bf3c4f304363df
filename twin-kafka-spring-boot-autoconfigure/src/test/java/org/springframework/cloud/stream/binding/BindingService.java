package org.springframework.cloud.stream.binding;

/** Stands in for the bean by which Cloud Stream is recognised. The real library would configure itself in every test. */
public class BindingService {}

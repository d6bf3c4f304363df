package com.example;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;

/** It compiles on Spring Boot 3, where it must not start. */
@SpringBootApplication
public class OldApplication {

    public static void main(String[] args) {
        SpringApplication.run(OldApplication.class, args);
    }
}

/** The application that docs/add-a-cluster.md builds. */
@NullMarked
package com.example.hello;

import org.jspecify.annotations.NullMarked;

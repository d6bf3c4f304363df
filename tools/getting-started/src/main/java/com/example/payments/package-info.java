/** The application that docs/getting-started.md builds. */
@NullMarked
package com.example.payments;

import org.jspecify.annotations.NullMarked;

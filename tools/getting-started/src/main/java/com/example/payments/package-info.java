/** The application that docs/bridge-a-topic.md builds. */
@NullMarked
package com.example.payments;

import org.jspecify.annotations.NullMarked;

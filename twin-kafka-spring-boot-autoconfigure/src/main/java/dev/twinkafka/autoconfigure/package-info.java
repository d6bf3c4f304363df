/** The auto-configuration classes. */
@NullMarked
package dev.twinkafka.autoconfigure;

import org.jspecify.annotations.NullMarked;

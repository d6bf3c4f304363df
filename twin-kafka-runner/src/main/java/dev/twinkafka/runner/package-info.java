/** The starter as a program. */
@NullMarked
package dev.twinkafka.runner;

import org.jspecify.annotations.NullMarked;

/** The applications under test. None of them knows of moves. */
@NullMarked
package dev.twinkafka.migrations.services;

import org.jspecify.annotations.NullMarked;

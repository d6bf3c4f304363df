/** Naming one of an application's clusters. */
@NullMarked
package dev.twinkafka.cluster;

import org.jspecify.annotations.NullMarked;

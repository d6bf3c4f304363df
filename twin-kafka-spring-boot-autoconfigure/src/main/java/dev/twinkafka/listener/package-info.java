/** Bridges in code: the {@link dev.twinkafka.listener.BridgeListener} annotation, and adapting a method into a handler. */
@NullMarked
package dev.twinkafka.listener;

import org.jspecify.annotations.NullMarked;

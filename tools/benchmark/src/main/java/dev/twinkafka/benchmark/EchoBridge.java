package dev.twinkafka.benchmark;

import dev.twinkafka.listener.BridgeListener;

/** Added to the runner, so that the handler is all that differs from the plain route. */
public final class EchoBridge {

    @BridgeListener(id = "route0")
    public byte[] echo(byte[] value) {
        return value;
    }
}

package dev.twinkafka.test;

/** A server cannot listen on its port. */
final class PortInUseException extends IllegalStateException {

    private static final long serialVersionUID = 1L;

    private final int port;

    PortInUseException(int port) {
        super("Port " + port + " on " + Ports.HOST + " is already in use.");
        this.port = port;
    }

    int port() {
        return port;
    }
}

package dev.twinkafka.internal.route;

/** How large and how deep the JSON in a record may be. */
public record JsonLimits(long maxBytes) {

    public static final JsonLimits DEFAULT = new JsonLimits(16 * 1024 * 1024);

    static final int MAX_DEPTH = 200;

    /**
     * Refuses JSON past the limits in one pass and with no allocation, whichever mapper reads it afterwards.
     *
     * @throws RecordFault if it is too large or too deep
     */
    public byte[] check(byte[] json) {
        if (json.length > maxBytes) {
            throw RecordFault.permanent("The JSON has " + json.length + " bytes, and the limit is " + maxBytes
                    + " (twin-kafka.max-json-size)");
        }
        int depth = 0;
        boolean inString = false;
        for (int i = 0; i < json.length; i++) {
            byte b = json[i];
            if (inString && b == '\\') {
                i++;
            } else if (b == '"') {
                inString = !inString;
            } else if (!inString && (b == '}' || b == ']')) {
                depth--;
            } else if (!inString && (b == '{' || b == '[') && ++depth > MAX_DEPTH) {
                throw RecordFault.permanent("The JSON is nested deeper than the limit of " + MAX_DEPTH);
            }
        }
        return json;
    }
}

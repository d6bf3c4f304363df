package dev.twinkafka.internal.route;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.databind.json.JsonMapper;

/** Finds one string in JSON as it streams past, since a tree of small objects takes many times their size. */
final class JsonField {

    private JsonField() {}

    /**
     * Reads to the end: the last of a repeated key counts, and damage anywhere means that it is not JSON.
     *
     * @param path field names and array indexes
     * @throws RecordFault if the JSON passes a limit
     */
    static @Nullable String text(byte[] body, List<Object> path, JsonLimits limits) {
        if (!opensJson(body)) {
            return null;
        }
        try (JsonParser parser = JsonMapper.shared().createParser(limits.check(body))) {
            parser.nextToken();
            String text = find(parser, path, 0);
            return parser.nextToken() == null ? text : null;
        } catch (StreamConstraintsException e) {
            throw RecordFault.permanent("The JSON passes a limit: " + e.getOriginalMessage());
        } catch (JacksonException notJson) {
            return null;
        }
    }

    /** Consumes the value that begins at the current token. */
    private static @Nullable String find(JsonParser parser, List<Object> path, int depth) {
        JsonToken first = parser.currentToken();
        if (depth == path.size() && first == JsonToken.VALUE_STRING) {
            return parser.getString();
        }
        if (depth == path.size() || !first.isStructStart()) {
            skip(parser);
            return null;
        }
        Object step = path.get(depth);
        String found = null;
        for (int index = 0; !parser.nextToken().isStructEnd(); index++) {
            boolean wanted;
            if (first == JsonToken.START_OBJECT) {
                wanted = step.equals(parser.currentName());
                parser.nextToken();
            } else {
                wanted = step instanceof Integer position && position == index;
            }
            if (wanted) {
                found = find(parser, path, depth + 1);
            } else {
                skip(parser);
            }
        }
        return found;
    }

    /** Unlike {@code skipChildren}, this decodes strings, and so finds all the damage in them. */
    private static void skip(JsonParser parser) {
        int open = 0;
        for (JsonToken token = parser.currentToken(); ; token = parser.nextToken()) {
            parser.finishToken();
            open += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
            if (open == 0) {
                return;
            }
        }
    }

    /** Other content is not held to JSON's limits: it just does not match. */
    private static boolean opensJson(byte[] body) {
        boolean byteOrderMark = body.length > 3 && body[0] == (byte) 0xEF;
        for (int i = byteOrderMark ? 3 : 0; i < body.length; i++) {
            if (!Character.isWhitespace(body[i])) {
                return body[i] == '{' || body[i] == '[';
            }
        }
        return false;
    }
}

package dev.twinkafka.internal.schema.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** The names and nesting of the messages in a Protobuf file, which is all that naming a subject needs. */
final class ProtobufOutline {

    private static final Pattern BASE64 = Pattern.compile("[A-Za-z0-9+/]++={0,2}");

    private static final Pattern TOKEN = Pattern.compile(
            "//[^\\n]*+|/\\*.*?\\*/|\"(?:[^\"\\\\]++|\\\\.)*+\"|'(?:[^'\\\\]++|\\\\.)*+'|[\\w.]++|\\S", Pattern.DOTALL);

    private static final int MAX_DEPTH = 100;

    // Field numbers in descriptor.proto.
    private static final int FILE_PACKAGE = 2;

    private static final int FILE_MESSAGE = 4;

    private static final int MESSAGE_NAME = 1;

    private static final int MESSAGE_NESTED = 3;

    private final List<ProtobufOutline> messages = new ArrayList<>();

    /** A message's name, or the package of a file. */
    private String name = "";

    private ProtobufOutline() {}

    /** Reads either form that registries serve: the source text, or a base64 file descriptor. */
    static ProtobufOutline parse(String schema) {
        if (!BASE64.matcher(schema.strip()).matches()) {
            return fromSource(schema);
        }
        try {
            return fromDescriptor(
                    ByteBuffer.wrap(Base64.getDecoder().decode(schema.strip())), FILE_PACKAGE, FILE_MESSAGE, 0);
        } catch (BufferUnderflowException | IndexOutOfBoundsException | IllegalArgumentException malformed) {
            return new ProtobufOutline();
        }
    }

    Optional<String> fullName(List<Integer> indexes) {
        StringJoiner fullName = new StringJoiner(".", name.isEmpty() ? "" : name + ".", "");
        ProtobufOutline current = this;
        for (int index : indexes) {
            if (index < 0 || index >= current.messages.size()) {
                return Optional.empty();
            }
            current = current.messages.get(index);
            fullName.add(current.name);
        }
        return Optional.of(fullName.toString());
    }

    private static ProtobufOutline fromSource(String source) {
        List<String> tokens = TOKEN.matcher(source)
                .results()
                .map(MatchResult::group)
                .filter(token -> !token.startsWith("/"))
                .toList();
        ProtobufOutline file = new ProtobufOutline();
        Deque<ProtobufOutline> open = new ArrayDeque<>(List.of(file));
        for (int i = 0; i < tokens.size(); i++) {
            String token = tokens.get(i);
            String keyword = i < 2 ? "" : tokens.get(i - 2);
            if (token.equals(";") && keyword.equals("package") && open.size() == 1) {
                file.name = tokens.get(i - 1);
            } else if (token.equals("{")) {
                ProtobufOutline block = new ProtobufOutline();
                if (keyword.equals("message")) {
                    block.name = tokens.get(i - 1);
                    open.getFirst().messages.add(block);
                }
                open.push(block);
            } else if (token.equals("}") && open.size() > 1) {
                open.pop();
            }
        }
        return file;
    }

    private static ProtobufOutline fromDescriptor(ByteBuffer in, int nameField, int messageField, int depth) {
        ProtobufOutline outline = new ProtobufOutline();
        while (in.hasRemaining() && depth < MAX_DEPTH) {
            int tag = Varints.unsigned(in);
            // At these levels a descriptor holds only varints and length-delimited fields.
            if ((tag & 7) == 0) {
                Varints.unsigned(in);
                continue;
            }
            int length = Varints.unsigned(in);
            ByteBuffer field = in.slice(in.position(), length);
            in.position(in.position() + length);
            if (tag >>> 3 == nameField) {
                outline.name = UTF_8.decode(field).toString();
            } else if (tag >>> 3 == messageField) {
                outline.messages.add(fromDescriptor(field, MESSAGE_NAME, MESSAGE_NESTED, depth + 1));
            }
        }
        return outline;
    }
}

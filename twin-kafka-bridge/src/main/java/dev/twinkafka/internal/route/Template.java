package dev.twinkafka.internal.route;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Text with variables in braces. A variable's value is inserted as it is, and never read as a template. */
public final class Template {

    private static final String HEADER = "header.";

    /** A variable, or else a brace that has no partner. */
    private static final Pattern VARIABLE = Pattern.compile("\\{([^}]*)}|[{}]");

    private final String text;

    /** Literals at even indexes, variables at odd ones. */
    private final List<String> parts;

    private Template(String text, List<String> parts) {
        this.text = text;
        this.parts = List.copyOf(parts);
    }

    /**
     * @param captures the names that a pattern or a rule adds to the built-in variables
     * @throws SyntaxException for an unpaired brace or an unknown variable
     */
    public static Template parse(String text, Set<String> captures) {
        List<String> parts = new ArrayList<>();
        int position = 0;
        for (Matcher variable = VARIABLE.matcher(text); variable.find(); position = variable.end()) {
            int open = variable.start();
            String name = variable.group(1);
            if (name == null) {
                throw new SyntaxException(
                        text.charAt(open) == '}' ? "'}' closes nothing" : "'{' is never closed", open);
            }
            if (!isKnown(name, captures)) {
                String known = new TreeSet<>(captures)
                        .stream().map(capture -> ", {" + capture + "}").collect(Collectors.joining());
                throw new SyntaxException("{" + name + "} is none of {topic}, {source}, {header.NAME}" + known, open);
            }
            parts.add(text.substring(position, open));
            parts.add(name);
        }
        parts.add(text.substring(position));
        return new Template(text, parts);
    }

    /** As {@link #parse}, and also refuses text that could never give a legal topic name. */
    public static Template parseTopic(String text, Set<String> captures) {
        Template template = parse(text, captures);
        boolean inVariable = false;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c == '{' || c == '}') {
                inVariable = c == '{';
            } else if (!inVariable && c != '/' && !TopicNames.isLegal("a" + c)) {
                throw new SyntaxException(TopicNames.RULE + ", but there is '" + c + "'", i);
            }
        }
        if (template.parts.size() == 1 && !TopicNames.isLegal(text.replace('/', '.'))) {
            throw new SyntaxException(TopicNames.RULE + ", unlike the name", 0);
        }
        return template;
    }

    private static boolean isKnown(String name, Set<String> captures) {
        return name.equals("topic")
                || name.equals("source")
                || captures.contains(name)
                || (name.startsWith(HEADER) && name.length() > HEADER.length() && name.indexOf('{') < 0);
    }

    /** Whether it uses a header, or one of the given captures. */
    public boolean usesRecordContent(Set<String> contentCaptures) {
        for (int i = 1; i < parts.size(); i += 2) {
            if (parts.get(i).startsWith(HEADER) || contentCaptures.contains(parts.get(i))) {
                return true;
            }
        }
        return false;
    }

    /** @throws RecordFault if the record has no text for a variable */
    public String render(Bindings bindings) {
        StringBuilder result = new StringBuilder(parts.get(0));
        for (int i = 1; i < parts.size(); i += 2) {
            String value = valueOf(parts.get(i), bindings);
            if (value == null) {
                throw RecordFault.permanent("The record has no text for {" + parts.get(i) + "} in '" + text + "'");
            }
            result.append(value).append(parts.get(i + 1));
        }
        return result.toString();
    }

    private static @Nullable String valueOf(String name, Bindings bindings) {
        if (name.startsWith(HEADER)) {
            return Text.ofHeader(bindings.headers(), name.substring(HEADER.length()));
        }
        String builtIn =
                name.equals("topic") ? bindings.topic() : name.equals("source") ? bindings.sourceAlias() : null;
        return bindings.captures().getOrDefault(name, builtIn);
    }

    @Override
    public String toString() {
        return text;
    }
}

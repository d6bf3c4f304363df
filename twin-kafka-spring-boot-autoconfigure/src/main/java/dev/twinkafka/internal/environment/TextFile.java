package dev.twinkafka.internal.environment;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.twinkafka.internal.config.InvalidSettingException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.Environment;
import org.springframework.core.io.FileSystemResource;
import org.springframework.core.io.Resource;
import org.springframework.core.io.ResourceLoader;

/**
 * A configuration file as text.
 *
 * @param location where it was found, for messages
 * @param text its content with no byte-order mark
 */
public record TextFile(String location, String text) {

    private static final int MAX_BYTES = 4 << 20;

    /**
     * Reads the first of the key's locations that exists. If the key is unset, reads the default location if there is
     * one and it exists.
     *
     * @throws InvalidSettingException if the key names locations and none exists
     */
    public static Optional<TextFile> find(
            Environment environment, ResourceLoader loader, String key, @Nullable String defaultLocation) {
        List<String> locations = new SettingReader(environment).list(key);
        if (locations.isEmpty()) {
            return Optional.ofNullable(defaultLocation).flatMap(location -> open(loader, key, location));
        }
        for (String location : locations) {
            if (location.contains("=")) {
                throw new InvalidSettingException(
                        key + " holds settings, but it takes the location of a file.",
                        "Put the settings in a file, and name it with file: or classpath:.");
            }
        }
        for (String location : locations) {
            Optional<TextFile> file = open(loader, key, location);
            if (file.isPresent()) {
                return file;
            }
        }
        throw InvalidSettingException.of(
                key,
                String.join(",", locations),
                "no such file exists",
                "Name a file with file: or classpath:. Relative paths start at "
                        + Path.of("").toAbsolutePath() + ".");
    }

    /** Reads the file that a flag names. */
    public static TextFile read(String flag, Path file) {
        return open(new FileSystemResource(file), flag, file.toString())
                .orElseThrow(() -> InvalidSettingException.of(
                        flag,
                        file,
                        "no such file exists",
                        "Give its path. Relative paths start at " + Path.of("").toAbsolutePath() + "."));
    }

    /** Decodes UTF-8, with or without a byte-order mark. */
    public static TextFile of(String location, byte[] bytes) {
        String text;
        try {
            text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException e) {
            throw new InvalidSettingException(location + " is not in UTF-8.", "Save it as UTF-8.");
        }
        if (text.chars().anyMatch(c -> c < ' ' && "\n\r\t\f".indexOf(c) < 0)) {
            throw new InvalidSettingException(
                    location + " is not a text file: it holds control characters.", "Save it as UTF-8.");
        }
        return new TextFile(location, text.replace("\uFEFF", ""));
    }

    private static Optional<TextFile> open(ResourceLoader loader, String key, String location) {
        return open(resolve(loader, key, location), key, location);
    }

    private static Optional<TextFile> open(Resource resource, String key, String location) {
        if (!resource.exists()) {
            return Optional.empty();
        }
        try {
            if (resource.isFile() && resource.getFile().isDirectory()) {
                throw InvalidSettingException.of(key, location, "it is a directory", "Name the file itself.");
            }
            try (InputStream in = resource.getInputStream()) {
                byte[] bytes = in.readNBytes(MAX_BYTES + 1);
                if (bytes.length > MAX_BYTES) {
                    throw InvalidSettingException.of(
                            key, location, "the file is larger than 4 MB", "Name a configuration file.");
                }
                return Optional.of(of(location, bytes));
            }
        } catch (IOException e) {
            throw InvalidSettingException.of(
                    key, location, "it cannot be read (" + e.getMessage() + ")", "Check the file's permissions.");
        }
    }

    private static Resource resolve(ResourceLoader loader, String key, String location) {
        if (location.startsWith("classpath:")) {
            return loader.getResource(location);
        }
        if (location.startsWith("file:")) {
            // As written first, since a path may hold characters that a URL reserves.
            Resource literal = new FileSystemResource(location.substring("file:".length()));
            return literal.exists() ? literal : loader.getResource(location);
        }
        if (location.matches("[A-Za-z][A-Za-z0-9+*]+:.*")) {
            throw InvalidSettingException.of(
                    key,
                    location.substring(0, location.indexOf(':') + 1) + "...",
                    "only local files are read",
                    "Start the location with file: or classpath:.");
        }
        Resource onDisk = new FileSystemResource(location);
        return onDisk.exists() ? onDisk : loader.getResource("classpath:" + location);
    }

    /** Leaves out the text, which may hold secrets. */
    @Override
    public String toString() {
        return location;
    }
}

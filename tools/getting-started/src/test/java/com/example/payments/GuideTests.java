package com.example.payments;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class GuideTests {

    @Test
    void everySampleInTheGuideIsThisModulesCode() throws IOException {
        StringBuilder code = new StringBuilder(Files.readString(Path.of("pom.xml")));
        try (Stream<Path> files = Files.walk(Path.of("src"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                code.append(Files.readString(file));
            }
        }
        List<String> samples = Pattern.compile("(?s)```(?:java|yaml|xml)\n(.*?)```")
                .matcher(Files.readString(Path.of("../../docs/bridge-a-topic.md")))
                .results()
                .map(sample -> sample.group(1))
                .toList();

        assertThat(samples).hasSize(5).allSatisfy(sample -> assertThat(code).containsIgnoringWhitespaces(sample));
    }
}

package com.example.payments;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GuideTests {

    @ParameterizedTest
    @CsvSource({"add-a-cluster.md, 4", "bridge-a-topic.md, 5"})
    void everySampleInTheGuideIsThisModulesCode(String page, int count) throws IOException {
        StringBuilder code = new StringBuilder(Files.readString(Path.of("pom.xml")));
        try (Stream<Path> files = Files.walk(Path.of("src"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                code.append(Files.readString(file));
            }
        }
        List<String> samples = Pattern.compile("(?s)```(?:java|yaml|xml)\n(.*?)```")
                .matcher(Files.readString(Path.of("../../docs", page)))
                .results()
                .map(sample -> sample.group(1))
                .toList();

        assertThat(samples).hasSize(count).allSatisfy(sample -> assertThat(code).containsIgnoringWhitespaces(sample));
    }
}

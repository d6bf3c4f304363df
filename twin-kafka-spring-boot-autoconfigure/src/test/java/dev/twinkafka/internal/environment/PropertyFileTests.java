package dev.twinkafka.internal.environment;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.config.Jaas;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.mock.env.MockEnvironment;

class PropertyFileTests {

    private static final String CLEAN = """
            # A comment
            bootstrap.servers=127.0.0.1:1
            ssl.key.password=pä$$;w=rd
            sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required \\
              username="$ConnectionString" \\
              password="Endpoint=sb://x/;Key=a+b=";
            acks=all
            """;

    private final MockEnvironment environment = new MockEnvironment();

    @Test
    void readsACleanFile() {
        assertThat(parse(CLEAN))
                .containsExactly(
                        Map.entry("bootstrap.servers", "127.0.0.1:1"),
                        Map.entry("ssl.key.password", "pä$$;w=rd"),
                        Map.entry(
                                "sasl.jaas.config",
                                "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"$ConnectionString\" password=\"Endpoint=sb://x/;Key=a+b=\";"),
                        Map.entry("acks", "all"));
    }

    @Test
    void howTheFileWasSavedMakesNoDifference() {
        Random random = new Random(7);
        for (int round = 0; round < 300; round++) {
            String lineEnd = List.of("\n", "\r\n", "\r").get(random.nextInt(3));
            String text = (random.nextBoolean() ? CLEAN : CLEAN.replace(" \\\n", "\n"))
                    .lines()
                    .map(line -> " ".repeat(random.nextInt(2))
                            + line
                            + List.of("", "  ", "\t", "\u00A0").get(random.nextInt(4)))
                    .collect(Collectors.joining(lineEnd));
            String mark = random.nextBoolean() ? "\uFEFF" : "";
            byte[] bytes = (mark + text + (random.nextBoolean() ? lineEnd : "")).getBytes(UTF_8);
            assertThat(PropertyFile.parse(TextFile.of("f", bytes), environment).values())
                    .as("round %d", round)
                    .isEqualTo(parse(CLEAN));
        }
    }

    @Test
    void takesEverySeparatorAndEscapeThatJavaDoes() {
        assertThat(parse("acks all\nretries:3\nclient\\u002Eid = a\\\n  b\n! comment \\\nclient.rack\nacks\t1"))
                .isEqualTo(Map.of("acks", "1", "retries", "3", "client.id", "ab", "client.rack", ""));
    }

    @Test
    void noBreakSpacesAroundTheSeparatorDoNotHideAKey() {
        assertThat(parse("security.protocol\u00A0=\u00A0SSL")).isEqualTo(Map.of("security.protocol", "SSL"));
    }

    @Test
    void readsWhatJavaWrites() throws IOException {
        Random random = new Random(11);
        String alphabet = "ab =:;#!\\\"'$é€\t\n";
        for (int round = 0; round < 300; round++) {
            String value = "x"
                    + random.ints(12, 0, alphabet.length())
                            .mapToObj(at -> alphabet.substring(at, at + 1))
                            .collect(Collectors.joining())
                    + "x";
            Properties written = new Properties();
            written.setProperty("some.key", value);
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            written.store(bytes, null);
            assertThat(parse(bytes.toString(ISO_8859_1))).containsExactly(Map.entry("some.key", value));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"windows-1252", "UTF-16", "UTF-16LE", "UTF-16BE", "UTF-32LE"})
    void otherEncodingIsRefusedAndNotGuessed(String charset) {
        assertThatThrownBy(() -> TextFile.of("f", CLEAN.getBytes(Charset.forName(charset))))
                .hasMessageContaining("Save it as UTF-8");
    }

    @Test
    void anEnvironmentVariableArrivesUnchangedWhateverItHolds() {
        Random random = new Random(3);
        String alphabet = "a${}:\\\"";
        for (int round = 0; round < 2_000; round++) {
            String value = random.ints(8, 0, alphabet.length())
                    .mapToObj(at -> alphabet.substring(at, at + 1))
                    .collect(Collectors.joining());
            environment
                    .getPropertySources()
                    .addFirst(new SystemEnvironmentPropertySource("systemEnvironment", Map.of("V", value)));
            assertThat(parse("a.a=x${V}y\na.b=${NO:${V}}$").values()).containsExactly("x" + value + "y", value + "$");
        }
    }

    @Test
    void expandsVariables() {
        environment.setProperty("HOST", "broker");
        assertThat(parse("a.a=${HOST}:${PORT:9092}\na.b=${NO:${HOST}}\na.c=${NO:}\na.d=$${HOST}\na.e=${open")
                        .values())
                .containsExactly("broker:9092", "broker", "", "${HOST}", "${open");
    }

    @Test
    void anEnvironmentVariableIsNeitherExpandedAgainNorLetOutOfItsQuotes() {
        environment
                .getPropertySources()
                .addFirst(new SystemEnvironmentPropertySource("systemEnvironment", Map.of("PASSWORD", "a\"b\\c${D}")));
        String entry = parse("sasl.jaas.config=x.LoginModule required password=\"${PASSWORD}\";")
                .get(Jaas.KEY);
        assertThat(Jaas.options(entry).orElseThrow().get("password")).isEqualTo("a\"b\\c${D}");
    }

    @Test
    void leavesKafkasConfigProvidersAlone() {
        assertThat(parse("config.providers=file\nssl.key.password=${file:/run/keys:password}"))
                .containsEntry("ssl.key.password", "${file:/run/keys:password}");
    }

    @Test
    void dropsQuotesExceptAroundAPassword() {
        assertThat(parse("basic.auth.user.info=\"a:b\"\nclient.id='c'\nssl.key.password=\"d\"")
                        .values())
                .containsExactly("a:b", "c", "\"d\"");
    }

    @Test
    void keepsTheBackslashesOfAWindowsPath() {
        assertThat(parse("ssl.truststore.location=C:\\users\\trust.jks")).containsValue("C:\\users\\trust.jks");
    }

    @Test
    void namesAnUnsetVariable() {
        assertThatThrownBy(() -> parse("ssl.key.password=hunter2${KEY_SUFFIX}"))
                .hasMessageContainingAll("client.properties", "ssl.key.password", "KEY_SUFFIX")
                .hasMessageNotContaining("hunter2");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ssl.key.password=a${hunter2}",
                "ssl.key.password=a\na.b=hunter2\\uXY",
                "ssl.key.password=a\nhunter2"
            })
    void errorsNameTheFileAndTheKeyButNoSecret(String text) {
        assertThatThrownBy(() -> parse(text))
                .isInstanceOf(InvalidSettingException.class)
                .hasMessageContainingAll("client.properties", "ssl.key.password")
                .hasMessageNotContaining("hunter2")
                .hasNoCause();
    }

    @Test
    void refusesAFileThatIsNotText() {
        assertThatThrownBy(() -> TextFile.of("store.jks", new byte[] {'P', 'K', 3, 4}))
                .hasMessageContaining("store.jks is not a text file");
    }

    private Map<String, String> parse(String text) {
        return PropertyFile.parse(TextFile.of("client.properties", text.getBytes(UTF_8)), environment)
                .values();
    }
}

package dev.twinkafka.runner;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.internal.operations.RecordName;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

/** What is taken and what is refused before an application starts. */
class CommandLineTests {

    private final StringWriter errors = new StringWriter();
    private final CommandLine line = RunnerCommand.parser(List.of()).setErr(new PrintWriter(errors));

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            --json                              ; --json goes with a command
            --until-caught-up status            ; does not go with a command
            status --until-caught-up            ; does not go with a command
            status --dry-run                    ; --dry-run goes after handover or replay or retire or switchover
            --force switchover --to secondary   ; --force goes after retire or switchover
            --some.password hunter2 plan        ; Unknown option: '--some.password'
            show orders --some.password hunter2 ; Unknown option: '--some.password'
            status hunter2                      ; status has too many arguments
            switchover                          ; --to
            handover mail --to b --wait soon    ; 'soon' is not a duration
            show orders                         ; RECORD
            show orders 42                      ; '42' does not name a record
            replay orders --only                ; --only
            replay orders --only 42             ; '42' does not name a record
            throttle orders 0                   ; 10MB
            verify --since yesterday            ; is not an instant with its time zone
            retire                              ; CLUSTER
            retire primary --quiet soon         ; 'soon' is not a time
            retire primary --quiet 300          ; with its unit
            retire primary --quiet=-1s          ; '-1s' is not a time
            retire primary --undo --force       ; --undo does not go with --force
            convert                             ; convert --mm2.config <file>
            """)
    void wrongLineIsRefused(String arguments, String expected) {
        assertThat(line.execute(arguments.split(" "))).isEqualTo(ExitCodes.USAGE);
        assertThat(errors.toString().lines().findFirst().orElseThrow())
                .contains(expected)
                .doesNotContain("hunter2");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "replay orders --only a-0@1,a-0@2",
                "replay --only a-0@1 a-0@2 orders",
                "REPLAY --only a-0@1 orders --only a-0@2"
            })
    void recordsAreListedInAnyWay(String arguments) {
        CommandLine.ParseResult replay = line.parseArgs(arguments.split(" ")).subcommand();

        assertThat(replay.matchedPositionalValue(0, "")).isEqualTo("orders");
        assertThat(replay.matchedOptionValue("--only", List.<RecordName>of()))
                .containsExactly(new RecordName("a", 0, 1), new RecordName("a", 0, 2));
    }

    @ParameterizedTest
    @ValueSource(strings = {"--json --include a status", "status --json --include a"})
    void sharedOptionsStandBeforeOrAfterTheCommand(String arguments) {
        line.parseArgs(arguments.split(" "));

        assertThat(line.getCommandSpec().findOption("--json").<Boolean>getValue())
                .isTrue();
        assertThat(line.getCommandSpec().findOption("--include").<String>getValue())
                .isEqualTo("a");
    }
}

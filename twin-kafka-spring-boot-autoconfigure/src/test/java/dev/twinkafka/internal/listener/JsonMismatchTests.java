package dev.twinkafka.internal.listener;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.twinkafka.internal.route.RecordFault;
import dev.twinkafka.internal.route.RecordHandler;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.annotation.JsonDeserialize;
import tools.jackson.databind.json.JsonMapper;

class JsonMismatchTests {

    private static final JsonMapper STRICT = JsonMapper.builder()
            .enable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .build();

    record Card(String number) {
        Card {
            throw new IllegalArgumentException("Bad number " + number);
        }
    }

    record Payment(
            Long card,
            Integer pin,
            LocalDate expires,
            DayOfWeek day,
            List<Card> cards,
            Map<String, Long> limits,
            Map<Long, String> owners) {}

    @JsonDeserialize(using = TokenReader.class)
    record Token(long number) {}

    static class TokenReader extends ValueDeserializer<Token> {

        @Override
        public Token deserialize(JsonParser parser, DeserializationContext context) {
            return new Token(Long.parseLong(parser.getString()));
        }
    }

    void payment(Payment payment) {}

    void token(Token token) {}

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            payment ; {"card":"4111-secret"}           ; card does not fit Long
            payment ; {"pin":4111111111111111}         ; pin does not fit int
            payment ; {"expires":"4111-secret"}        ; expires does not fit LocalDate
            payment ; {"day":"secret"}                 ; day does not fit DayOfWeek
            payment ; {"cards":[{"number":"secret"}]}  ; cards[0] was refused by Card with IllegalArgumentException
            payment ; {"limits":{"secret":"x"}}        ; limits.* does not fit Long
            payment ; {"owners":{"secret":"x"}}        ; owners does not fit Long
            payment ; {"cvv":"secret"}                 ; cvv is unknown
            payment ; {"4111111111111111":1}           ; * is unknown
            payment ; {"card":secret4111}              ; syntax is wrong at line 1
            payment ; secret4111                       ; syntax is wrong at line 1
            payment ; "secret4111"                     ; the value does not fit Payment
            token   ; "secret"                         ; NumberFormatException
            """)
    void messageNamesTheFieldAndTheTypeButNoValue(String method, String json, String expected) {
        RecordHandler.Input input = new RecordHandler.Input(HandlerCalls.record("k", json), null, false);

        Throwable fault = catchThrowable(
                        HandlerCalls.handler(this, method, STRICT).handle(input)::join)
                .getCause();

        assertThat(fault).isInstanceOf(RecordFault.class).hasNoCause();
        assertThat(fault.getMessage()).contains(expected).doesNotContain("secret", "4111");
    }
}

package dev.twinkafka.internal.path.transform;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.internal.route.ApplicationFault;
import dev.twinkafka.internal.route.RecordFault;
import dev.twinkafka.schema.RegistryUnavailableException;
import org.junit.jupiter.api.Test;

class TransformErrorsTests {

    @Test
    void onlyWhatAHandlerThrowsOfItsOwnIsTakenForTheRecordsFault() {
        assertThat(TransformErrors.ofHandler(new IllegalArgumentException("no")))
                .isInstanceOf(RecordFault.class);
        assertThat(TransformErrors.of(new IllegalArgumentException("4111")))
                .isInstanceOf(ApplicationFault.class)
                .hasMessageNotContaining("4111");
        assertThat(TransformErrors.ofHandler(new NoClassDefFoundError("Order"))).isInstanceOf(ApplicationFault.class);
        assertThat(TransformErrors.ofHandler(new IllegalStateException(new OutOfMemoryError())))
                .isInstanceOf(ApplicationFault.class);
        assertThat(TransformErrors.ofHandler(new IllegalStateException(new RegistryUnavailableException("down", null))))
                .isInstanceOf(RegistryUnavailableException.class);
    }
}

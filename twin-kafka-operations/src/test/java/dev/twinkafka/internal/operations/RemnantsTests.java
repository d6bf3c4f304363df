package dev.twinkafka.internal.operations;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class RemnantsTests {

    @Test
    void nameThatHasLeftStillCountsWhileAnInstanceOfAnOlderReleaseRuns() {
        List<Usage.Name> names = List.of(
                new Usage.Name("shop", "new", 1, false, List.of(), Set.of(), List.of("pod-1")),
                new Usage.Name("mail", "new", 1, false, List.of(), Set.of(), List.of()));

        List<Remnant> found =
                new Remnants("old", "new").names(names, name -> false, false).all();

        assertThat(found)
                .singleElement()
                .extracting(remnant -> remnant.inWords(10))
                .asString()
                .contains("an older release", ": shop.", "Upgrade or stop pod-1.");
    }
}

package io.rocecm.tools.live;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CyclesTest {
    @Test
    void percentilesAreByNearestRank() {
        Cycles.Result result = new Cycles.Result(
                200, Duration.ofSeconds(2), IntStream.rangeClosed(1, 200).toArray(), Optional.empty());
        assertThat(List.of(result.percentileMicros(50), result.percentileMicros(99)))
                .containsExactly(100, 198);
        assertThat(result.perSecond()).isEqualTo(100);
    }
}

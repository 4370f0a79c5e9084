package io.rocecm.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.ExecutionException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScrambleTest {
    @ParameterizedTest
    @ValueSource(strings = {"RoCE", "iWARP"})
    void threadsThatConnectCancelAndCloseAtOnceLoseNoCompletion(String protocol)
            throws InterruptedException, ExecutionException {
        Scramble.Tally tally = Scramble.run(protocol, 4);

        assertThat(tally.futures()).isGreaterThan(1000);
        assertThat(tally.unfinished()).isZero();
    }
}

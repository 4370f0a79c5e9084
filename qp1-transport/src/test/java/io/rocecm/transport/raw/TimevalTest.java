package io.rocecm.transport.raw;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TimevalTest {
    /** docs/transports.md warns 32-bit hosts with 64-bit time because of this. If it fails, the warning may go. */
    @Test
    void pcap4jTakesTimeForTwoLongs() throws ClassNotFoundException {
        Class<?> timeval = Class.forName(
                "org.pcap4j.core.NativeMappings$timeval", false, getClass().getClassLoader());
        assertThat(Stream.of(timeval.getDeclaredFields())
                        .filter(field -> field.getName().startsWith("tv_")))
                .map(field -> field.getType().getSimpleName())
                .containsExactly("NativeLong", "NativeLong");
    }
}

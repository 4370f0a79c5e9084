package io.rocecm.testkit.vectors;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.codec.frame.Aeth;
import io.rocecm.codec.frame.Frame;
import java.util.List;
import org.junit.jupiter.api.Test;

class DataFramesTest {
    @Test
    void theFramesGoOnFromTheHandshakeWithoutAGap() {
        List<String> story = GoldenFrame.data().stream()
                .filter(golden -> golden.name().matches("send-only|ack|read-.*|compare-swap|atomic-ack|nak-.*"))
                .map(golden -> Frame.decodeEthernet(golden.bytes(true, true)).orElseThrow())
                .map(DataFramesTest::describe)
                .toList();
        assertThat(story)
                .containsExactly(
                        "+0 to 40506 RC_SEND_ONLY 64",
                        "+0 to 10203 RC_ACKNOWLEDGE 0 1f msn 1",
                        "+16 to 40506 RC_READ_REQUEST 0",
                        "+16 to 10203 RC_READ_RESPONSE_ONLY 64 1f msn 13",
                        "+17 to 40506 RC_READ_REQUEST 0",
                        "+17 to 10203 RC_READ_RESPONSE_FIRST 1024 1f msn 14",
                        "+18 to 10203 RC_READ_RESPONSE_MIDDLE 1024",
                        "+19 to 10203 RC_READ_RESPONSE_LAST 64 1f msn 14",
                        "+20 to 40506 RC_COMPARE_SWAP 0",
                        "+20 to 10203 RC_ATOMIC_ACKNOWLEDGE 0 1f msn 15",
                        "+22 to 10203 RC_ACKNOWLEDGE 0 2e msn 16",
                        "+22 to 10203 RC_ACKNOWLEDGE 0 60 msn 16",
                        "+22 to 10203 RC_ACKNOWLEDGE 0 61 msn 16",
                        "+22 to 10203 RC_ACKNOWLEDGE 0 62 msn 16",
                        "+22 to 10203 RC_ACKNOWLEDGE 0 63 msn 16");
    }

    private static String describe(Frame frame) {
        return "+%s to %x %s %s"
                        .formatted(
                                frame.bth().psn() - 0xD4_E5F6,
                                frame.bth().destinationQp(),
                                frame.opcode(),
                                frame.payloadLength())
                + frame.aeth().map(DataFramesTest::describe).orElse("");
    }

    private static String describe(Aeth aeth) {
        return " %x msn %s".formatted(aeth.syndrome(), aeth.msn());
    }
}

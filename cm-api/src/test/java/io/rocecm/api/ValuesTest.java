package io.rocecm.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.rocecm.api.internal.NumberingPort;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class ValuesTest {
    @Test
    void optionsCanBeLoggedWithoutTheirPrivateData() {
        ConnectionOptions options = ConnectionOptions.builder()
                .privateData(PrivateData.ofHex("cafe"))
                .mtu(512)
                .build();
        assertThat(options.toString())
                .contains("privateData=2 bytes", "mtu=512", "responseTimeout=4294 ms")
                .doesNotContain("cafe", "from=");
    }

    @Test
    void privateDataKeepsItsZerosAndCannotBeChanged() {
        byte[] bytes = {0, 1, 0, 0};
        PrivateData data = PrivateData.of(bytes);
        bytes[0] = 9;
        data.toBytes()[1] = 9;
        assertThat(data)
                .hasToString("00010000")
                .isEqualTo(PrivateData.ofHex("00010000"))
                .isNotEqualTo(PrivateData.ofHex("0001"));
        assertThat(data.withoutTrailingZeros()).hasToString("0001");
    }

    @Test
    void aMacIsReadInEitherSpelling() {
        assertThat(MacAddress.parse("02-00-0A-00-00-FF")).hasToString("02:00:0a:00:00:ff");
        assertThatIllegalArgumentException().isThrownBy(() -> MacAddress.parse("02:00"));
    }

    @Test
    void optionsDoNotChangeWithTheirBuilder() {
        ConnectionOptions.Builder builder = ConnectionOptions.builder().mtu(512).cmRetries(3);
        ConnectionOptions options = builder.build();
        builder.mtu(256);
        options.toBuilder().cmRetries(1);
        assertThat(options.toBuilder().build()).usingRecursiveComparison().isEqualTo(options);
        assertThat(options.mtu()).hasValue(512);
        assertThat(options.cmRetries()).isEqualTo(3);
    }

    @Test
    void aBadOptionNamesItsValueAndItsRange() {
        ConnectionOptions.Builder builder = ConnectionOptions.builder();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> builder.retryCount(8))
                .withMessage("retryCount is 8, but must be 0 to 7");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> builder.mtu(1500))
                .withMessage("MTU is 1500, but must be 256, 512, 1024, 2048 or 4096");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> builder.timeout(Duration.ZERO))
                .withMessageContaining("must be above 0");
    }

    @Test
    void thePortWithNoDeviceRotatesAndSkipsWhatIsHeld() {
        QueuePairPort port = QueuePairPort.none(2, 4);
        Supplier<Optional<QueuePairPort.Reservation>> reserve = () -> port.reserve(ConnectionOptions.defaults(), null);
        QueuePairPort.Reservation two = reserve.get().orElseThrow();
        reserve.get().orElseThrow().free();
        assertThat(List.of(
                        two.qpn(),
                        reserve.get().orElseThrow().qpn(),
                        reserve.get().orElseThrow().qpn()))
                .containsExactly(2, 4, 3);
        assertThat(reserve.get()).isEmpty();
    }

    @Test
    void thePortWithNoDeviceGivesAChosenNumberOnlyIfItIsFreeAndInRange() {
        QueuePairPort port = QueuePairPort.none(60, 200);
        IntFunction<Optional<QueuePairPort.Reservation>> choose = qpn -> port.reserve(
                ConnectionOptions.builder()
                        .deviceOptions(new NumberingPort.Choice(qpn))
                        .build(),
                null);
        QueuePairPort.Reservation last = choose.apply(200).orElseThrow();
        assertThat(last.qpn()).isEqualTo(200);
        assertThat(List.of(choose.apply(200), choose.apply(59), choose.apply(201)))
                .containsOnly(Optional.empty());
        last.free();
        assertThat(choose.apply(200)).isPresent();
        assertThat(choose.apply(60)).isPresent();
        assertThat(port.reserve(ConnectionOptions.defaults(), null)
                        .orElseThrow()
                        .qpn())
                .isEqualTo(61);
    }
}

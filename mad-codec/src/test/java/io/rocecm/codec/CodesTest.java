package io.rocecm.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.rocecm.codec.cm.Apr;
import io.rocecm.codec.cm.AprStatus;
import io.rocecm.codec.cm.Ece;
import io.rocecm.codec.cm.MadHeader;
import io.rocecm.codec.cm.Mra;
import io.rocecm.codec.cm.Rej;
import io.rocecm.codec.cm.RejectReason;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.cm.ServiceId;
import io.rocecm.codec.cm.SidrRep;
import io.rocecm.codec.cm.SidrStatus;
import io.rocecm.codec.cm.Subject;
import io.rocecm.codec.cm.Timeouts;
import io.rocecm.codec.frame.Aeth;
import io.rocecm.codec.frame.ExtensionHeader;
import io.rocecm.codec.frame.Ipv4;
import io.rocecm.codec.frame.Lrh;
import io.rocecm.codec.frame.Opcode;
import io.rocecm.codec.nvme.NvmeReject;
import io.rocecm.codec.nvme.NvmeStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The numbers that stand for something: their ranges and their words. */
class CodesTest {
    static Stream<Arguments> ranges() {
        return Stream.of(
                range("a reject reason", 65535, RejectReason::new),
                range("an APR status", 255, AprStatus::new),
                range("a SIDR status", 255, SidrStatus::new),
                range("an NVMe-oF status", 65535, NvmeStatus::new),
                range("an opcode", 255, Opcode::of),
                range("a port", 65535, ServiceId::tcp),
                range("an RNR timer code", 31, Aeth::rnrDelayNanos),
                range("a timeout exponent", 31, Timeouts::toNanos),
                range("ECE vendorId", 0xFF_FFFF, id -> new Ece(id, 0)),
                range(
                        "ECE vendorId",
                        0xFF_FFFF,
                        id -> SidrRep.builder().vendorId(id).build()));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("ranges")
    void bothEndsOfARangeAreTakenAndNothingBeyond(String name, int max, IntFunction<?> create) {
        assertThat(create.apply(0)).isNotEqualTo(create.apply(max));
        for (int outside : new int[] {-1, max + 1}) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> create.apply(outside))
                    .withMessage(name + " must be 0 to " + max + ", not " + outside);
        }
    }

    @Test
    void everyNamedCodeHasWordsOfItsOwn() throws IllegalAccessException {
        assertThat(constants(RejectReason.class))
                .map(RejectReason::text)
                .hasSize(34)
                .doesNotHaveDuplicates()
                .doesNotContain("unknown reason");
        assertThat(constants(AprStatus.class))
                .map(AprStatus::text)
                .hasSize(14)
                .doesNotHaveDuplicates()
                .doesNotContain("unknown status");
        assertThat(constants(SidrStatus.class))
                .map(SidrStatus::text)
                .hasSize(6)
                .doesNotHaveDuplicates()
                .doesNotContain("unknown status");
        assertThat(constants(NvmeStatus.class))
                .map(NvmeStatus::text)
                .hasSize(9)
                .doesNotHaveDuplicates()
                .doesNotContain("unknown status");
    }

    @Test
    void aFieldShowsWhatItsCodeMeans() {
        assertThat(Rej.builder().reason(RejectReason.STALE_CONNECTION).build().show(Rej.REASON))
                .isEqualTo("10 (stale connection)");
        assertThat(Apr.builder().status(AprStatus.UNSUPPORTED).build().show(Apr.STATUS))
                .isEqualTo("2 (alternate paths unsupported)");
        assertThat(SidrRep.builder().status(SidrStatus.NO_QP).build().show(SidrRep.STATUS))
                .isEqualTo("3 (no queue pair available)");
        assertThat(NvmeReject.builder().status(NvmeStatus.NO_RESOURCES).build().show(NvmeReject.STATUS))
                .isEqualTo("6 (no resources)");
        assertThat(Req.builder().pathMtu(Mtu.MTU_256).rnrRetryCount(6).build().describe())
                .contains("pathMtu: 1 (256 bytes)\n", "rnrRetryCount: 6\n");
        assertThat(Req.builder().build().describe())
                .contains("pathMtu: 0 (reserved)\n", "serviceId: 0x0000000000000000\n");
        assertThat(Ipv4.builder().build().show(Ipv4.HEADER_LENGTH)).isEqualTo("5 (20 bytes)");
        assertThat(Lrh.builder().packetLength(7).build().show(Lrh.PACKET_LENGTH))
                .isEqualTo("7 (28 bytes)");
    }

    @Test
    void aStatusPrintsItsNumberAndItsWords() {
        assertThat(List.of(AprStatus.REJECTED, SidrStatus.REJECTED, new NvmeStatus(10)))
                .hasToString("[3 (rejected), 2 (rejected), 10 (unknown status)]");
    }

    @ParameterizedTest
    @CsvSource({"7, 1, CM, Get", "7, 2, CM, Set", "7, 3, CM, Send", "3, 0x81, not CM, GetResp", "3, 4, not CM, other"})
    void aMadHeaderNamesItsClassAndMethod(int managementClass, int method, String className, String methodName) {
        MadHeader header = MadHeader.builder()
                .managementClass(managementClass)
                .method(method)
                .build();

        assertThat(header.show(MadHeader.MANAGEMENT_CLASS)).endsWith(" (" + className + ")");
        assertThat(header.show(MadHeader.METHOD)).endsWith(" (" + methodName + ")");
    }

    @Test
    void subjectsSurviveARoundTrip() {
        assertThat(Subject.values())
                .allSatisfy(subject -> assertThat(
                                Mra.builder().subject(subject).build().subject())
                        .isEqualTo(subject));
    }

    @Test
    void portSpacesAreThoseOfLibrdmacm() {
        assertThat(ServiceId.PortSpace.values())
                .extracting(ServiceId.PortSpace::code)
                .containsExactly(0x106, 0x111, 0x13F, 2);
    }

    @Test
    void aSyndromeCarriesItsDetailInFiveBits() {
        assertThat(Aeth.builder().syndrome(Aeth.RNR_NAK | 12).build().detail()).isEqualTo(12);
    }

    @ParameterizedTest
    @CsvSource({
        "0x00, RC, 25, RC_ATOMIC_WRITE",
        "0x20, UC, 12, UC_WRITE_ONLY_WITH_IMMEDIATE",
        "0x40, RD, 22, RD_RESYNC",
        "0x60, UD, 2, UD_SEND_ONLY_WITH_IMMEDIATE",
        "0x80, CNP, 1, CNP",
        "0xA0, XRC, 25, XRC_ATOMIC_WRITE"
    })
    void eachTransportHasItsOwnOperations(int first, Opcode.Transport transport, int count, String last) {
        List<Opcode> opcodes =
                IntStream.range(first, first + 32).mapToObj(Opcode::of).toList();

        assertThat(opcodes).map(Opcode::transport).containsOnly(transport);
        assertThat(opcodes)
                .filteredOn(opcode -> opcode.operation() != Opcode.Operation.UNKNOWN)
                .hasSize(count)
                .last()
                .hasToString(last);
    }

    @Test
    void anOpcodeKnowsWhereItsHeadersLie() {
        assertThat(Opcode.RC_WRITE_ONLY_WITH_IMMEDIATE.offsetOf(ExtensionHeader.IMMEDIATE))
                .isEqualTo(28);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Opcode.RC_WRITE_ONLY.offsetOf(ExtensionHeader.AETH))
                .withMessage("RC_WRITE_ONLY carries no AETH");
    }

    private static Arguments range(String name, int max, IntFunction<?> create) {
        return Arguments.of(name, max, create);
    }

    private static <T> List<T> constants(Class<T> type) throws IllegalAccessException {
        List<T> constants = new ArrayList<>();
        for (java.lang.reflect.Field field : type.getFields()) {
            constants.add(type.cast(field.get(null)));
        }
        return constants;
    }
}

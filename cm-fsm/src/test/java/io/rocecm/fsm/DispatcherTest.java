package io.rocecm.fsm;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.ServiceAddress;
import io.rocecm.codec.cm.Apr;
import io.rocecm.codec.cm.AprStatus;
import io.rocecm.codec.cm.ClassPortInfo;
import io.rocecm.codec.cm.CmMessage;
import io.rocecm.codec.cm.Lap;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.cm.MadHeader;
import io.rocecm.codec.cm.RejectReason;
import io.rocecm.codec.cm.Rep;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.cm.Rtu;
import io.rocecm.codec.cm.SidrRep;
import io.rocecm.codec.cm.SidrReq;
import io.rocecm.codec.cm.SidrStatus;
import io.rocecm.codec.cm.Subject;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Deth;
import io.rocecm.codec.frame.FrameBuilder;
import io.rocecm.fsm.MachineRig.App;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class DispatcherTest {
    private final MachineRig rig = new MachineRig();

    static Stream<Arguments> junk() {
        Req req = MachineRig.req().build();
        Rtu rtu = Rtu.builder().build();
        byte[] unknown = Mad.of(1, rtu).toBytes();
        unknown[17] = 0x1B;
        return Stream.of(
                Arguments.of("bad-icrc", MachineRig.frame(req).icrc(0)),
                Arguments.of(
                        "bad-source",
                        MachineRig.frame(req).addresses(ServiceAddress.parseHost("224.0.0.1"), MachineRig.US)),
                Arguments.of(
                        "bad-source",
                        MachineRig.frame(req).addresses(ServiceAddress.parseHost("0.0.0.0"), MachineRig.US)),
                Arguments.of(
                        "bad-source",
                        MachineRig.frame(req).addresses(ServiceAddress.parseHost("255.255.255.255"), MachineRig.US)),
                Arguments.of(
                        "bad-bth-version",
                        MachineRig.frame(req).bth(Bth.builder().version(1).build())),
                Arguments.of(
                        "not-qp1",
                        MachineRig.frame(req).bth(Bth.builder().destinationQp(2).build())),
                Arguments.of(
                        "bad-opcode",
                        MachineRig.frame(req).bth(Bth.builder().opcode(4).build())),
                Arguments.of(
                        "bad-partition-key",
                        MachineRig.frame(req)
                                .bth(Bth.builder().partitionKey(0xFFFE).build())),
                Arguments.of(
                        "bad-queue-key",
                        MachineRig.frame(req).deth(Deth.builder().queueKey(1).build())),
                Arguments.of("bad-mad-length", MachineRig.frame(req).payload(new byte[252])),
                Arguments.of("bad-base-version", with(MadHeader.builder().baseVersion(2), req)),
                Arguments.of("bad-class", with(MadHeader.builder().managementClass(3), req)),
                Arguments.of("bad-class-version", with(MadHeader.builder().classVersion(1), rtu)),
                Arguments.of("bad-method", with(MadHeader.builder().method(MadHeader.METHOD_GET), req)),
                Arguments.of(
                        "bad-method", MachineRig.frame(ClassPortInfo.builder().build())),
                Arguments.of("unknown-attribute", MachineRig.frame(req).payload(unknown)),
                Arguments.of(
                        "unsolicited",
                        with(
                                MadHeader.builder().method(0x81),
                                ClassPortInfo.builder().build())),
                Arguments.of("unsolicited", MachineRig.frame(Apr.builder().build())),
                Arguments.of("unsolicited", MachineRig.frame(SidrRep.builder().build())),
                Arguments.of(
                        "unknown-comm-id",
                        MachineRig.frame(Rep.builder().remoteCommId(1).build())),
                Arguments.of("unknown-comm-id", MachineRig.frame(rtu)));
    }

    private static FrameBuilder with(MadHeader.Builder header, CmMessage message) {
        return MachineRig.frame(message).mad(Mad.of(header.build(), message));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("junk")
    void junkIsACountedDrop(String reason, FrameBuilder frame) {
        rig.receive(frame);
        assertThat(rig.sent()).isEmpty();
        assertThat(rig.requests).isEmpty();
        assertThat(rig.machine.counters().snapshot().entrySet())
                .filteredOn(counter -> counter.getKey().startsWith("dropped.") && counter.getValue() > 0)
                .containsExactly(Map.entry("dropped." + reason, 1L));
    }

    @Test
    void aMessageInTheWrongStateIsCounted() {
        App app = rig.request()
                .receive(App::rep)
                .receive(App::rtu)
                .receive(App::dreq)
                .receive(App::drep);
        rig.receive(app.mra(Subject.REP));
        assertThat(rig.count("dropped.wrong-state")).isEqualTo(5);
        assertThat(List.of(rig.count("received.rep"), rig.count("received.rej")))
                .containsExactly(1L, 0L);
    }

    @Test
    void aClientCountsAnswersThatComeTooSoonOrTwice() {
        rig.establishedClient().receive(App::rep);
        rig.freeQpns.clear();
        rig.connect().receive(App::rep).receive(app -> app.rej(RejectReason.CONSUMER_REJECT));

        assertThat(List.of(rig.count("duplicate.rep"), rig.count("dropped.wrong-state")))
                .containsExactly(1L, 2L);
    }

    @Test
    void aMessageBetweenOtherAddressesChangesNothing() {
        App app = rig.establishedServer();
        for (CmMessage message : List.of(app.dreq(), app.rej(RejectReason.CONSUMER_REJECT))) {
            rig.receive(MachineRig.frame(message).addresses(MachineRig.STRANGER, MachineRig.US));
            rig.receive(MachineRig.frame(message).addresses(MachineRig.PEER, MachineRig.STRANGER));
        }
        rig.receive(MachineRig.frame(MachineRig.req().build()).addresses(MachineRig.PEER, MachineRig.STRANGER));
        assertThat(rig.sent()).isEmpty();
        assertThat(app.state()).isEqualTo(State.ESTABLISHED);
        assertThat(rig.count("dropped.wrong-address")).isEqualTo(5);
    }

    @Test
    void anotherHostWithTheSameGuidAndNumbersIsAnotherPeer() {
        App app = rig.establishedServer();
        rig.receive(MachineRig.frame(
                        MachineRig.req(MachineRig.STRANGER, MachineRig.US).build())
                .addresses(MachineRig.STRANGER, MachineRig.US));
        assertThat(rig.requests).hasSize(2);
        assertThat(app.state()).isEqualTo(State.ESTABLISHED);
    }

    @Test
    void lapIsUnsupported() {
        rig.receive(Lap.builder().localCommId(1).remoteCommId(2).build());
        assertThat(rig.onlyMad())
                .isEqualTo(Mad.of(
                        MachineRig.PEER_TID,
                        Apr.builder()
                                .localCommId(2)
                                .remoteCommId(1)
                                .status(new AprStatus(2))
                                .build()));
    }

    @Test
    void sidrFindsNoServiceEvenWhereOneListens() {
        rig.receive(SidrReq.builder().requestId(5).serviceId(0x0106_1D2F).build());
        assertThat(rig.onlyMad())
                .isEqualTo(Mad.of(
                        MachineRig.PEER_TID,
                        SidrRep.builder()
                                .requestId(5)
                                .serviceId(0x0106_1D2F)
                                .status(new SidrStatus(1))
                                .build()));
    }

    @ParameterizedTest
    @CsvSource({"1,0", "2,12"})
    void classPortInfoCanBeReadButNotSet(int method, int status) {
        rig.receive(with(
                MadHeader.builder().method(method).transactionId(9),
                ClassPortInfo.builder().build()));
        Mad answer = rig.onlyMad();
        ClassPortInfo info = (ClassPortInfo) answer.message();
        assertThat(List.of(answer.header().method(), answer.header().status())).containsExactly(0x81, status);
        assertThat(answer.header().transactionId()).isEqualTo(9);
        assertThat(List.of(info.baseVersion(), info.classVersion(), info.capabilities()))
                .containsExactly(1, 2, 0x0200);
    }
}

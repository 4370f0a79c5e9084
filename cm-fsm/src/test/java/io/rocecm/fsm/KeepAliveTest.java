package io.rocecm.fsm;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.EndReason;
import io.rocecm.api.HistoryEntry;
import io.rocecm.api.PrivateData;
import io.rocecm.api.internal.AllowList;
import io.rocecm.codec.cm.ClassPortInfo;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.cm.MadHeader;
import io.rocecm.codec.cm.Rep;
import io.rocecm.codec.frame.Frame;
import io.rocecm.fsm.MachineRig.App;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeepAliveTest {
    private static final long SECOND = 1_000_000_000;

    private final MachineRig rig = new MachineRig(
            MachineRig.with(Duration.ofSeconds(60), AllowList.EVERYONE, Integer.MAX_VALUE), new Random(1));

    private void answerQuestion(App app, int status) {
        MadHeader header = MadHeader.builder()
                .method(MadHeader.METHOD_GET_RESPONSE)
                .status(status)
                .transactionId(Integer.toUnsignedLong(app.id.localCommId))
                .build();
        rig.receive(Frame.builder()
                .addresses(MachineRig.PEER, MachineRig.US)
                .mad(Mad.of(header, ClassPortInfo.builder().build())));
    }

    @Test
    void isOffByDefault() {
        MachineRig usual = new MachineRig();
        usual.establishedServer();

        assertThat(usual.machine.nextDeadline()).isEmpty();
    }

    @Test
    void aServerRepeatsItsRepExactlyAndAnRtuSatisfiesIt() {
        App app = rig.request();
        rig.machine.accept(
                app.id,
                ConnectionOptions.builder()
                        .privateData(PrivateData.ofHex("c0ffee"))
                        .rnrRetryCount(3)
                        .build(),
                rig.now);
        app.ready().receive(App::rtu);
        Mad original = rig.onlyMad();

        for (int round = 0; round < 3; round++) {
            assertThat(rig.fireTimer()).isEqualTo(60 * SECOND);
            assertThat(rig.onlyMad()).isEqualTo(original);
            app.receive(App::rtu);
        }

        assertThat(app.state()).isEqualTo(State.ESTABLISHED);
    }

    @Test
    void sixUnansweredProbesEndTheConnectionAndFreeItsQueuePair() {
        App app = rig.establishedServer();
        long began = rig.now;

        while (app.ending == null) {
            rig.fireTimer();
        }

        assertThat(rig.now - began).isEqualTo(120 * SECOND);
        assertThat(rig.trace).containsExactly("REP", "REP", "REP", "REP", "REP", "REP", "stop 2", "DREQ");
        assertThat(app.ending.reason()).isEqualTo(EndReason.UNREACHABLE);
        rig.fireTimer();
        assertThat(rig.freeQpns).contains(2);
    }

    @Test
    void aClientProbesAPeerThatAnswersAsLinuxDoes() {
        App app = rig.quietly(rig.connect()).receive(App::rep).ready();
        assertThat(rig.sent()).containsExactly("RTU", "CLASS_PORT_INFO");
        answerQuestion(app, MadHeader.STATUS_UNSUPPORTED);
        assertThat(rig.trace).endsWith("changed");
        assertThat(app.id.save(PrivateData.EMPTY).answersProbes()).isTrue();

        assertThat(rig.fireTimer()).isEqualTo(60 * SECOND);

        Rep probe = rig.only(Rep.class);
        assertThat(List.of(probe.localCommId(), probe.remoteCommId()))
                .containsExactly(app.id.localCommId, MachineRig.PEER_ID);
        rig.runTimersOut();
        assertThat(app.ending.reason()).isEqualTo(EndReason.UNREACHABLE);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aClientNeverSendsARepToAnyOtherPeerNorGivesItUp(boolean servesTheQuestion) {
        App app = rig.establishedClient();

        for (int i = 0; i < 50; i++) {
            if (servesTheQuestion) {
                answerQuestion(app, 0);
            }
            rig.fireTimer();
        }

        assertThat(rig.sent()).containsOnly("CLASS_PORT_INFO");
        assertThat(app.state()).isEqualTo(State.ESTABLISHED);
    }

    @Test
    void weAnswerTheQuestionAsLinuxDoes() {
        rig.quietly(rig.connect()).receive(App::rep).ready();
        Mad question = rig.frames().get(1).mad().orElseThrow();

        rig.receive(Frame.builder().addresses(MachineRig.PEER, MachineRig.US).mad(question));

        assertThat(rig.onlyMad().header().status()).isEqualTo(MadHeader.STATUS_UNSUPPORTED);
    }

    @Test
    void aProbeThatWaitsDoesNotDisturbADisconnect() {
        App app = rig.establishedServer();
        rig.fireTimer();

        rig.quietly(app).end();
        rig.fireTimer();

        assertThat(rig.sent()).containsExactly("DREQ", "DREQ");
    }

    @Test
    void aFullDeviceProbesAtOnceAndServesTheRequestWithADeadPeersQueuePair() {
        App old = rig.establishedServer();
        rig.freeQpns.clear();
        long began = rig.now;

        App next = rig.request(MachineRig.anotherReq(1)).accept();
        rig.freeAQueuePair();

        assertThat(old.ending.reason()).isEqualTo(EndReason.UNREACHABLE);
        assertThat(rig.now - began).isEqualTo(3 * SECOND + MachineRig.time(17));
        assertThat(next.prepared.localQpn()).isEqualTo(2);
        assertThat(rig.sent()).contains("MRA").doesNotContain("REJ 1");
    }

    @Test
    void anAddressAtItsLimitHasOnlyItselfProbedAndDoesNotKeepAFullDeviceFromProbingTheRest() {
        MachineRig limited =
                new MachineRig(MachineRig.with(Duration.ofSeconds(60), AllowList.EVERYONE, 1), new Random(1));
        limited.receive(MachineRig.frame(
                        MachineRig.req(MachineRig.STRANGER, MachineRig.US).build())
                .addresses(MachineRig.STRANGER, MachineRig.US));
        App bystander = limited.requests.get(0).accept().ready();
        limited.receive(MachineRig.frame(bystander.rtu()).addresses(MachineRig.STRANGER, MachineRig.US));
        limited.establishedServer();

        limited.receive(MachineRig.anotherReq(1).build());
        assertThat(limited.trace).containsExactly("REP", "REJ 3");
        assertThat(limited.frames()).map(Frame::destination).containsOnly(MachineRig.PEER);

        limited.freeQpns.clear();
        limited.connect();
        assertThat(limited.frames()).map(Frame::destination).containsExactly(MachineRig.STRANGER);
    }

    @Test
    void aFullDeviceRejectsOnceEveryPeerHasAnsweredAndDoesNotProbeForEachRequest() {
        App old = rig.establishedServer();
        rig.freeQpns.clear();

        rig.request(MachineRig.anotherReq(1)).accept();
        assertThat(rig.sent()).containsExactly("REP");
        old.receive(App::rtu);
        assertThat(rig.sent()).containsExactly("REJ 1");

        rig.request(MachineRig.anotherReq(2)).accept();
        assertThat(rig.sent()).containsExactly("REJ 1");
        rig.now += SECOND;
        rig.request(MachineRig.anotherReq(3)).accept();
        assertThat(rig.sent()).containsExactly("REP");
    }

    @Test
    void onlyTheFirstAnswerToTheQuestionIsTakenAndRecorded() {
        App app = rig.establishedClient();

        answerQuestion(app, MadHeader.STATUS_UNSUPPORTED);
        assertThat(rig.count("dropped.unsolicited")).isZero();
        answerQuestion(app, MadHeader.STATUS_UNSUPPORTED);

        assertThat(rig.count("received.class-port-info")).isOne();
        assertThat(rig.count("dropped.unsolicited")).isOne();
        assertThat(app.id.history())
                .map(HistoryEntry::event)
                .endsWith("sent CLASS_PORT_INFO", "received CLASS_PORT_INFO");
    }
}

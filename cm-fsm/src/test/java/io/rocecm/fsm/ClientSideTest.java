package io.rocecm.fsm;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.PrivateData;
import io.rocecm.api.QueuePair;
import io.rocecm.api.ServiceAddress;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.cm.Mra;
import io.rocecm.codec.cm.Rej;
import io.rocecm.codec.cm.RejectReason;
import io.rocecm.codec.cm.Rep;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.cm.Rtu;
import io.rocecm.codec.cm.Subject;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.Ipv6;
import io.rocecm.fsm.MachineRig.App;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.OptionalInt;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClientSideTest {
    private final MachineRig rig = new MachineRig();

    @Test
    void theReqCarriesTheOptions() {
        App app = rig.connect(ConnectionOptions.builder()
                .privateData(new byte[] {1, 2, 3})
                .maxReadsIn(9)
                .maxReadsOut(200)
                .retryCount(3)
                .rnrRetryCount(2)
                .mtu(512)
                .trafficClass(96)
                .ackTimeout(Duration.ofMillis(60))
                .responseTimeout(Duration.ofSeconds(1))
                .cmRetries(5)
                .build());

        Frame frame = rig.frames().get(0);
        Req req = (Req) frame.mad().orElseThrow().message();
        assertThat(frame.ip().trafficClass()).isEqualTo(96);
        assertThat(frame.udp().sourcePort()).isEqualTo(0xC123);
        assertThat(req.serviceId()).isEqualTo(0x0106_1D2FL);
        assertThat(req.localCaGuid()).isEqualTo(MachineRig.OUR_GUID);
        assertThat(List.of(req.localQpn(), req.responderResources(), req.initiatorDepth(), req.pathMtu()))
                .containsExactly(2, 9, 32, 2);
        assertThat(List.of(req.retryCount(), req.rnrRetryCount(), req.maxCmRetries()))
                .containsExactly(3, 2, 5);
        assertThat(List.of(req.remoteResponseTimeout(), req.localResponseTimeout()))
                .containsExactly(18, 18);
        int port = app.id.local().port().orElseThrow();
        assertThat(port).isBetween(49152, 65535);
        assertThat(req.primaryPath())
                .isEqualTo(MachineRig.path(MachineRig.US, MachineRig.PEER)
                        .localLid(0xFFFF)
                        .remoteLid(0xFFFF)
                        .trafficClass(96)
                        .flowLabel((31 * port + 7471) % (1 << 20))
                        .ackTimeout(14)
                        .build());
        assertThat(HexFormat.of().formatHex(req.privateData()))
                .startsWith("0040%04x".formatted(port) + "00".repeat(12) + "c0000201" + "00".repeat(12) + "c0000202"
                        + "01020300");
    }

    @Test
    void sendsFromThePeersPsnAndReceivesFromItsOwn() {
        App app = rig.connect();
        Mad req = rig.onlyMad();
        int ours = ((Req) req.message()).startingPsn();
        rig.receive(app.rep().toBuilder().privateData(new byte[] {7}).build());
        assertThat(rig.sent()).isEmpty();
        app.ready();

        assertThat(app.established)
                .isEqualTo(new QueuePair(2, MachineRig.PEER_QPN, MachineRig.PEER_PSN, ours, 2048, 3, 5, 7, 4, 17, 0));
        assertThat(app.fromPeer).isEqualTo(PrivateData.of(Arrays.copyOf(new byte[] {7}, 196)));
        assertThat(rig.trace).containsExactly("REQ", "prepare 2", "RTU");
        assertThat(rig.onlyMad())
                .isEqualTo(Mad.of(
                        req.header().transactionId(),
                        Rtu.builder()
                                .localCommId(app.id.localCommId)
                                .remoteCommId(MachineRig.PEER_ID)
                                .build()));
        assertThat(rig.machine.nextDeadline()).isEmpty();
    }

    @Test
    void ipv6CarriesTheFlowLabelInItsHeader() {
        rig.connect(
                ServiceAddress.parseHost("2001:db8::1"),
                ServiceAddress.parse("[2001:db8::2]:1"),
                ConnectionOptions.defaults());
        Frame frame = rig.frames().get(0);
        Req req = (Req) frame.mad().orElseThrow().message();
        assertThat(((Ipv6) frame.ip()).flowLabel())
                .isEqualTo(req.primaryPath().flowLabel())
                .isPositive();
        assertThat(req.privateData()[1]).isEqualTo((byte) 0x60);
    }

    @Test
    void aRawServiceIdHasNoIpCmHeader() {
        byte[] data = new byte[92];
        Arrays.fill(data, (byte) 5);
        rig.connect(
                MachineRig.US,
                new ServiceAddress(MachineRig.PEER, -2),
                ConnectionOptions.builder().privateData(data).build());
        Req req = rig.only(Req.class);
        assertThat(req.serviceId()).isEqualTo(-2);
        assertThat(req.privateData()).isEqualTo(data);
        assertThat(List.of(RequestData.capacity(-2), RequestData.capacity(0x0106_0001)))
                .containsExactly(92, 56);
    }

    @ParameterizedTest
    @CsvSource({"0,17", "15,17", "16,18", "17,18", "18,19", "19,19", "31,31"})
    void theAckTimeoutCoversThePeersAckDelay(int delay, int timeout) {
        App app = rig.connect();
        rig.receive(app.rep().toBuilder().targetAckDelay(delay).build());
        assertThat(app.prepared.ackTimeoutExponent()).isEqualTo(timeout);
        app.end();
        assertThat(rig.fireTimer()).isEqualTo(Math.min(MachineRig.time(timeout), 4_000_000_000L));
    }

    @Test
    void repeatsTheSameReqUntilTheBudgetIsSpent() {
        App app = rig.connect();
        Mad first = rig.onlyMad();
        for (int retry = 1; retry <= 15; retry++) {
            assertThat(rig.fireTimer()).isEqualTo(MachineRig.time(20) + MachineRig.time(17));
            Frame again = rig.frames().get(0);
            assertThat(again.mad().orElseThrow()).isEqualTo(first);
            assertThat(again.bth().psn()).isEqualTo(retry);
        }
        rig.fireTimer();
        assertThat(rig.sent()).isEmpty();
        assertThat(app.ending.reason()).isEqualTo(EndReason.UNREACHABLE);
        assertThat(app.ending.text()).startsWith("unreachable: no answer from 192.0.2.2:7471 in 16 tries");
        assertThat(List.of(rig.count("sent.req"), rig.count("retransmitted.req")))
                .containsExactly(16L, 15L);
        assertThat(app.id.history()).hasSize(16).last().hasToString("77.309411 s  timer -> TIMEWAIT");
    }

    @Test
    void aTimerDoesNotFireEarly() {
        rig.quietly(rig.connect());
        rig.machine.expire(rig.machine.nextDeadline().orElseThrow() - 1);
        assertThat(rig.sent()).isEmpty();
    }

    @Test
    void onlyTheFirstMraCountsAndItLengthensOneWait() {
        App app = rig.connect().receive(it -> it.mra(Subject.REQ));
        rig.now += 1000;
        rig.receive(app.mra(Subject.REQ));
        assertThat(rig.fireTimer()).isEqualTo(MachineRig.time(22) + MachineRig.time(17) - 1000);
        assertThat(rig.fireTimer()).isEqualTo(MachineRig.time(20) + MachineRig.time(17));
        assertThat(rig.count("duplicate.mra")).isOne();
    }

    @Test
    void anMraCannotHoldUsPastTheCap() {
        rig.connect()
                .receive(app ->
                        app.mra(Subject.REQ).toBuilder().serviceTimeout(31).build());
        assertThat(rig.fireTimer()).isEqualTo(70_000_000_000L);
    }

    @Test
    void aSlowDeviceMakesItAskForTime() {
        App app = rig.quietly(rig.connect().receive(App::rep));
        assertThat(rig.fireTimer()).isEqualTo(MachineRig.time(20) / 2);
        assertThat(rig.only(Mra.class).subject()).isEqualTo(Subject.REP);
        rig.fireTimer();
        assertThat(rig.only(Rej.class).subject()).isEqualTo(Subject.REP);
        assertThat(app.ending.text()).endsWith("our queue pair was not ready in time");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            8  |    |    | NO_LISTENER | nothing listens on 192.0.2.2:7471
            1  |    |    | REJECTED    | 192.0.2.2:7471 has no free queue pair
            26 | 30 |    | REJECTED    | 192.0.2.2:7471 does not take our MTU of 2048; its MTU is 1024
            26 |    |    | REJECTED    | 192.0.2.2:7471 does not take our MTU of 2048; try a smaller one
            28 |    |    | REJECTED    | the application at 192.0.2.2:7471 refused, and gave no reason
            28 |    | ca | REJECTED    | the application at 192.0.2.2:7471 refused
            4  |    |    | REJECTED    | 192.0.2.2:7471 says: timeout
            """)
    void aRejectionReadsLikeAdvice(int code, String info, String data, EndReason reason, String advice) {
        App app = rig.connect();
        byte[] bytes = HexFormat.of().parseHex(data == null ? "" : data);
        // Linux puts all sorts in the local comm id of such a REJ.
        rig.receive(app.rej(new RejectReason(code)).toBuilder()
                .localCommId(0x15B3)
                .additionalInfo(HexFormat.of().parseHex(info == null ? "" : info))
                .privateData(bytes)
                .build());
        assertThat(app.ending)
                .isEqualTo(new Ending(
                        reason,
                        "rejected (" + code + "): " + advice,
                        OptionalInt.of(code),
                        PrivateData.of(Arrays.copyOf(bytes, 148))));
        assertThat(rig.freeQpns).contains(2);
    }

    @Test
    void reject8AfterAnMraStillMeansNoListener() {
        App app = rig.connect().receive(it -> it.mra(Subject.REQ));

        rig.receive(app.rej(RejectReason.INVALID_SERVICE_ID));

        assertThat(app.ending.reason()).isEqualTo(EndReason.NO_LISTENER);
    }

    @Test
    void aServerThatHadRepliedLeavesOurQpnInTimewait() {
        App app = rig.connect();
        rig.receive(app.rej(RejectReason.CONSUMER_REJECT).toBuilder()
                .subject(Subject.OTHER)
                .build());
        assertThat(app.state()).isEqualTo(State.TIMEWAIT);
        assertThat(rig.freeQpns).doesNotContain(2);
    }

    @Test
    void aStaleRepIsRefusedAndEndsTheOldConnection() {
        App old = rig.establishedClient();
        App app = rig.quietly(rig.connect());
        Rep rep = app.rep().toBuilder().localCommId(77).build();
        rig.receive(rep);
        assertThat(rig.sent()).containsExactly("REJ 10", "DREQ");
        old.receive(App::drep);
        assertThat(old.ending.reason()).isEqualTo(EndReason.STALE);

        rig.receive(rep);
        assertThat(app.state()).isEqualTo(State.REP_RCVD);
    }

    @Test
    void aRepWithALiveConnectionsCommIdIsIgnoredButOneInTimewaitMayBeReused() {
        App old = rig.establishedClient();
        App app = rig.quietly(rig.connect()).receive(App::rep);
        assertThat(rig.sent()).isEmpty();
        assertThat(app.state()).isEqualTo(State.REQ_SENT);
        assertThat(rig.count("duplicate.rep")).isOne();

        old.receive(App::dreq);
        assertThat(app.receive(App::rep).state()).isEqualTo(State.REP_RCVD);
    }

    @ParameterizedTest
    @CsvSource({"32,REP_RCVD", "33,TIMEWAIT"})
    void moreReadsThanTheDeviceServesAreRefused(int depth, State state) {
        App app = rig.quietly(rig.connect());
        rig.receive(app.rep().toBuilder()
                .initiatorDepth(depth)
                .responderResources(255)
                .build());
        assertThat(app.state()).isEqualTo(state);
        assertThat(app.id.queuePair().maxReadsOut()).isEqualTo(32);
        assertThat(rig.trace).isEqualTo(depth == 32 ? List.of("prepare 2") : List.of("REJ 27", "stop 2"));
    }

    @Test
    void cancellingNamesOurGuidAndRepeatsThatToALateRep() {
        App app = rig.quietly(rig.connect()).end();
        Rej rej = rig.only(Rej.class);
        assertThat(List.of(rej.localCommId(), rej.remoteCommId())).containsExactly(app.id.localCommId, 0);
        assertThat(rej.subject()).isEqualTo(Subject.OTHER);
        assertThat(rej.additionalInfo()).containsExactly(1, 2, 3, 4, 5, 6, 7, 8);
        assertThat(app.ending).isEqualTo(MachineRig.ENDED);

        app.receive(App::rep);
        assertThat(rig.only(Rej.class)).isEqualTo(rej);
    }

    @Test
    void clientsWaitForAQueuePairInOrderForAsLongAsTheQueueMoves() {
        rig.freeQpns.clear();
        App first = rig.connect(ConnectionOptions.builder()
                .responseTimeout(Duration.ofMinutes(1))
                .build());
        App second = rig.connect();
        rig.now += 5_000_000_000L;
        rig.freeQpns.add(9);
        rig.machine.queuePairFreed(rig.now);
        assertThat(List.of(first.state(), second.state())).containsExactly(State.REQ_SENT, State.IDLE);

        assertThat(rig.fireTimer()).isEqualTo(3_000_000_000L);
        assertThat(second.ending).isNull();
        assertThat(rig.fireTimer()).isEqualTo(5_000_000_000L);
        assertThat(second.ending.reason()).isEqualTo(EndReason.NO_QUEUE_PAIR);
    }

    @Test
    void aNewcomerToTheQueueDoesNotCountAsMovement() {
        rig.freeQpns.clear();
        App first = rig.connect();
        rig.now += 5_000_000_000L;
        rig.connect();

        assertThat(rig.fireTimer()).isEqualTo(3_000_000_000L);
        assertThat(first.ending.reason()).isEqualTo(EndReason.NO_QUEUE_PAIR);
    }

    @Test
    void eachFreedQueuePairServesAnotherWaiter() {
        rig.freeQpns.clear();
        List<App> apps = List.of(rig.connect(), rig.connect());

        for (App app : apps) {
            rig.freeQpns.add(9);
            rig.machine.queuePairFreed(rig.now);
            assertThat(rig.only(Req.class).localCommId()).isEqualTo(app.id.localCommId);
        }
    }

    @Test
    void aWaiterThatHasEndedTakesNoQueuePair() {
        rig.freeQpns.clear();
        rig.connect().end();
        App next = rig.connect();
        rig.freeQpns.add(9);

        rig.machine.queuePairFreed(rig.now);

        assertThat(rig.only(Req.class).localCommId()).isEqualTo(next.id.localCommId);
    }

    @Test
    void aWaitingClientTakesAQueuePairThatCameFreeUnannounced() {
        rig.freeQpns.clear();
        rig.connect();
        rig.freeQpns.addAll(List.of(9, 10));
        rig.fireTimer();
        rig.machine.queuePairFreed(rig.now);
        assertThat(rig.only(Req.class).localQpn()).isEqualTo(9);
    }

    @Test
    void aCommIdIsNeverZeroOrInUse() {
        Iterator<Integer> ids = List.of(0, 5, 5, 0, 6).iterator();
        MachineRig scripted = new MachineRig(new Random(1) {
            @Override
            public int nextInt() {
                return ids.next();
            }

            @Override
            public int nextInt(int origin, int bound) {
                return origin;
            }
        });
        assertThat(List.of(scripted.connect().id.localCommId, scripted.connect().id.localCommId))
                .containsExactly(5, 6);
    }
}

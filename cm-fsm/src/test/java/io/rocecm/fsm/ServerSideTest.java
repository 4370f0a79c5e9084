package io.rocecm.fsm;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.HistoryEntry;
import io.rocecm.api.PrivateData;
import io.rocecm.api.QueuePair;
import io.rocecm.api.ServiceAddress;
import io.rocecm.codec.cm.IpCmHeader;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.cm.MadHeader;
import io.rocecm.codec.cm.Mra;
import io.rocecm.codec.cm.PathInfo;
import io.rocecm.codec.cm.Rej;
import io.rocecm.codec.cm.RejectReason;
import io.rocecm.codec.cm.Rep;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.cm.Subject;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Frame;
import io.rocecm.fsm.MachineRig.App;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ServerSideTest {
    private final MachineRig rig = new MachineRig();

    @Test
    void aRequestShowsWhatThePeerAskedAndTakesNoQueuePair() {
        byte[] data = Arrays.copyOf(MachineRig.req().build().privateData(), 92);
        Arrays.fill(data, 36, 92, (byte) 9);
        App app = rig.request(MachineRig.req().privateData(data));
        assertThat(app.fromPeer).hasToString("09".repeat(56));
        assertThat(List.of(app.peerMaxReadsOut, app.peerMaxReadsIn)).containsExactly(4, 8);
        assertThat(app.id.peer()).hasToString("192.0.2.2:40000");
        assertThat(app.id.local()).hasToString("192.0.2.1:7471");
        assertThat(rig.freeQpns).hasSize(6);
    }

    @Test
    void theRepWaitsForTheQueuePairAndAdvertisesItsReceivePsn() {
        App app = rig.request();
        ConnectionOptions options = ConnectionOptions.builder()
                .maxReadsOut(7)
                .rnrRetryCount(1)
                .privateData(new byte[] {1})
                .build();
        rig.machine.accept(app.id, options, rig.now);
        assertThat(rig.sent()).isEmpty();
        app.ready();

        Frame frame = rig.frames().get(0);
        int psn = app.prepared.receivePsn();
        assertThat(app.prepared)
                .isEqualTo(new QueuePair(2, MachineRig.PEER_QPN, MachineRig.PEER_PSN, psn, 1024, 7, 4, 6, 5, 17, 104));
        assertThat(psn).isNotIn(0, MachineRig.PEER_PSN);
        assertThat(frame.ip().trafficClass()).isEqualTo(104);
        assertThat(frame.mad().orElseThrow())
                .isEqualTo(Mad.of(
                        MachineRig.PEER_TID,
                        Rep.builder()
                                .localCommId(app.id.localCommId)
                                .remoteCommId(MachineRig.PEER_ID)
                                .localCaGuid(MachineRig.OUR_GUID)
                                .localQpn(2)
                                .startingPsn(psn)
                                .responderResources(4)
                                .initiatorDepth(7)
                                .targetAckDelay(15)
                                .rnrRetryCount(1)
                                .privateData(new byte[] {1})
                                .build()));
        assertThat(app.receive(App::rtu).established).isEqualTo(app.prepared);
    }

    @Test
    void depthsAreCutToTheDeviceAndAnAckTimeoutOfZeroIsNotNever() {
        App app = rig.request(MachineRig.req()
                .responderResources(255)
                .initiatorDepth(255)
                .primaryPath(MachineRig.path(MachineRig.PEER, MachineRig.US)
                        .ackTimeout(0)
                        .build()));
        rig.machine.accept(
                app.id,
                ConnectionOptions.builder().maxReadsIn(99).maxReadsOut(99).build(),
                rig.now);
        assertThat(List.of(app.prepared.maxReadsIn(), app.prepared.maxReadsOut(), app.prepared.ackTimeoutExponent()))
                .containsExactly(32, 32, 1);
    }

    @Test
    void aConnectXsReqIsTakenAndNoEceOptionIsClaimed() {
        MadHeader header = MadHeader.builder().attributeModifier(0x3000_0002).build();
        rig.receive(Frame.builder()
                .addresses(MachineRig.PEER, MachineRig.US)
                .trafficClass(2)
                .identification(0x1234)
                .bth(Bth.builder().set(Bth.MIGRATION_REQUEST, true).psn(99).build())
                .mad(Mad.of(header, MachineRig.req().vendorId(0x15B3).build())));
        rig.requests.get(0).accept().ready();
        Mad rep = rig.onlyMad();
        assertThat(rep.header().attributeModifier()).isZero();
        assertThat(((Rep) rep.message()).vendorId()).isZero();
    }

    @Test
    void theReqSetsTheRepsTimerAndBudget() {
        App app = rig.request().accept().ready();
        for (int wait = 0; wait < 3; wait++) {
            assertThat(rig.fireTimer()).isEqualTo(MachineRig.time(19));
        }
        assertThat(rig.sent()).containsExactly("REP", "REP", "REP");
        assertThat(app.ending)
                .isEqualTo(Ending.of(
                        EndReason.UNREACHABLE, "unreachable: 192.0.2.2:40000 did not confirm our reply in 3 tries"));
        assertThat(rig.trace).endsWith("stop 2");
    }

    @ParameterizedTest
    @CsvSource({"31, 4000000000, 8000000000, 4000000000", "0, 500000, 1000000, 1000000"})
    void aPeersTimesAreKeptWithinBounds(int exponent, long untilMra, long wait, long timewait) {
        App app = rig.request(MachineRig.req()
                .remoteResponseTimeout(exponent)
                .localResponseTimeout(exponent)
                .maxCmRetries(0)
                .primaryPath(MachineRig.path(MachineRig.PEER, MachineRig.US)
                        .ackTimeout(exponent)
                        .build()));
        assertThat(rig.fireTimer()).isEqualTo(untilMra);
        app.accept().ready();
        assertThat(rig.fireTimer()).isEqualTo(wait);
        assertThat(app.ending.text()).endsWith("in one try");
        assertThat(rig.fireTimer()).isEqualTo(timewait);
    }

    @Test
    void asksForTimeUnpromptedAndThenRefusesForAnApplicationThatNeverDecides() {
        App app = rig.request();
        assertThat(rig.fireTimer()).isEqualTo(MachineRig.time(20) / 2);
        assertThat(rig.only(Mra.class))
                .isEqualTo(Mra.builder()
                        .localCommId(app.id.localCommId)
                        .remoteCommId(MachineRig.PEER_ID)
                        .subject(Subject.REQ)
                        .serviceTimeout(24)
                        .build());
        assertThat(rig.fireTimer()).isEqualTo(60_000_000_000L);
        assertThat(app.ending.reason()).isEqualTo(EndReason.TIMED_OUT);
        assertThat(app.ending.text()).isEqualTo("refused 192.0.2.2:40000 (3): our application did not decide in time");
    }

    @Test
    void aRejectionIsRepeatedToACopyOfTheReq() {
        App app = rig.request();
        rig.machine.reject(app.id, PrivateData.ofHex("cafe"), rig.now);
        Rej rej = rig.only(Rej.class);
        assertThat(rej.subject()).isEqualTo(Subject.REQ);
        assertThat(rej.remoteCommId()).isEqualTo(MachineRig.PEER_ID);
        assertThat(rej.privateData()).startsWith(0xCA, 0xFE, 0);

        rig.receive(MachineRig.req().build());
        assertThat(rig.only(Rej.class)).isEqualTo(rej);
        assertThat(rig.requests).hasSize(1);
        assertThat(List.of(rig.count("refused.28"), rig.count("duplicate.req"))).containsExactly(1L, 1L);
        assertThat(app.id.history())
                .extracting(HistoryEntry::event)
                .containsExactly("received REQ", "reject", "sent REJ");
    }

    @Test
    void aLateCopyOfTheReqMakesNoGhostUntilTimewaitIsOver() {
        rig.establishedServer().receive(App::dreq);
        rig.receive(MachineRig.req().build());
        assertThat(rig.requests).hasSize(1);
        rig.fireTimer();
        rig.receive(MachineRig.req().build());
        assertThat(rig.requests).hasSize(2);
    }

    @Test
    void aCopyOfAStaleReqIsRefusedAgain() {
        rig.establishedServer();
        rig.receive(MachineRig.req().localCommId(7).build());
        rig.receive(MachineRig.req().localCommId(7).build());
        assertThat(rig.sent()).containsExactly("REJ 10", "DREQ", "REJ 10");
        assertThat(rig.request(MachineRig.req().localCommId(8)).state()).isEqualTo(State.REQ_RCVD);
    }

    @Test
    void withNoFreeQueuePairAcceptRejectsWithReason1() {
        rig.freeQpns.clear();
        App app = rig.request().accept();
        assertThat(rig.sent()).containsExactly("REJ 1");
        assertThat(app.ending.reason()).isEqualTo(EndReason.NO_QUEUE_PAIR);
    }

    @Test
    void aClientThatGivesUpIsFoundByItsGuid() {
        App app = rig.request();
        Rej.Builder rej = Rej.builder()
                .localCommId(MachineRig.PEER_ID)
                .subject(Subject.OTHER)
                .reason(RejectReason.TIMEOUT);
        rig.receive(rej.build());
        rig.receive(
                rej.additionalInfo(HexFormat.of().parseHex("1112131415161719")).build());
        assertThat(rig.count("dropped.unknown-comm-id")).isEqualTo(2);

        rig.receive(
                rej.additionalInfo(HexFormat.of().parseHex("1112131415161718")).build());
        assertThat(app.ending.reason()).isEqualTo(EndReason.ABANDONED);
        app.accept();
        assertThat(rig.trace).isEmpty();
    }

    @Test
    void aFullBacklogIsSilentSoThatARetryCanSucceed() {
        for (int i = 1; i <= 5; i++) {
            rig.receive(MachineRig.req().localCommId(i).localQpn(i).build());
        }
        assertThat(rig.requests).hasSize(4);
        assertThat(rig.sent()).isEmpty();
        assertThat(rig.count("dropped.backlog-full")).isOne();

        rig.requests.get(0).accept();
        assertThat(rig.request(MachineRig.req().localCommId(5).localQpn(5)).state())
                .isEqualTo(State.REQ_RCVD);
    }

    @Test
    void closingAListenerLeavesItsPortOpenOnOtherAddresses() {
        Service other = new Service(ServiceAddress.of(MachineRig.STRANGER, MachineRig.PORT), 1, rig);
        rig.machine.listen(other);

        rig.machine.unlisten(other, MachineRig.ENDED, rig.now);

        assertThat(rig.request().state()).isEqualTo(State.REQ_RCVD);
    }

    @Test
    void closingAListenerRefusesOnlyTheUndecided() {
        App accepted = rig.request().accept();
        App undecided = rig.request(MachineRig.req().localCommId(1).localQpn(9));
        rig.machine.unlisten(rig.service, MachineRig.ENDED, rig.now);
        rig.receive(MachineRig.req().localCommId(2).localQpn(10).build());
        assertThat(rig.sent()).containsExactly("REJ 28", "REJ 8");
        assertThat(undecided.ending).isEqualTo(MachineRig.ENDED);
        assertThat(accepted.ending).isNull();
    }

    @ParameterizedTest
    @CsvSource({
        "192.0.2.1:7471,false",
        "0.0.0.0:7471,false",
        "[::]:7471,false",
        "192.0.2.9:7471,true",
        "192.0.2.1:7472,true",
        "[2001:db8::1]:7471,true"
    })
    void listenersMayNotOverlap(String address, boolean free) {
        assertThat(rig.machine.listen(new Service(ServiceAddress.parse(address), 1, rig)))
                .isEqualTo(free);
    }

    @ParameterizedTest
    @CsvSource({"0.0.0.0:7471,0", "[::]:7471,1"})
    void onlyTheIpv6WildcardTakesIpv6(String address, int requests) {
        InetAddress from = ServiceAddress.parseHost("2001:db8::2");
        InetAddress to = ServiceAddress.parseHost("2001:db8::1");
        rig.machine.unlisten(rig.service, MachineRig.ENDED, rig.now);
        rig.machine.listen(new Service(ServiceAddress.parse(address), 2, rig));
        assertThat(rig.machine.listen(rig.service)).isFalse();

        rig.receive(MachineRig.frame(MachineRig.req(from, to).build()).addresses(from, to));
        assertThat(rig.requests).hasSize(requests);
        rig.request();
    }

    @Test
    void aRawServiceIdDeliversAll92Bytes() {
        rig.machine.listen(new Service(new ServiceAddress(MachineRig.US, 0x1000_0000_0000_0001L), 1, rig));
        App app =
                rig.request(MachineRig.req().serviceId(0x1000_0000_0000_0001L).privateData(new byte[] {-1, -1, 3, 4}));
        assertThat(app.fromPeer).hasToString("ffff0304" + "00".repeat(88));
        assertThat(app.id.peer().port()).hasValue(0);
    }

    static Stream<Arguments> badRequests() {
        byte[] elsewhere = IpCmHeader.of(new InetSocketAddress(MachineRig.PEER, 1), MachineRig.STRANGER)
                .toBytes();
        return Stream.of(
                Arguments.of(MachineRig.req().transportType(1), 9, "", "transport type 1"),
                Arguments.of(MachineRig.req().partitionKey(0x8001), 12, "", "P_Key is 0x8001"),
                Arguments.of(
                        MachineRig.req()
                                .primaryPath(MachineRig.path(MachineRig.STRANGER, MachineRig.US)
                                        .build()),
                        12,
                        "",
                        "GIDs"),
                Arguments.of(
                        MachineRig.req()
                                .primaryPath(MachineRig.path(MachineRig.PEER, MachineRig.STRANGER)
                                        .build()),
                        12,
                        "",
                        "GIDs"),
                Arguments.of(
                        MachineRig.req()
                                .alternatePath(PathInfo.builder().localLid(1).build()),
                        18,
                        "",
                        "alternate path"),
                Arguments.of(MachineRig.req().pathMtu(5), 26, "40", "its MTU of 4096 is above ours of 2048"),
                Arguments.of(MachineRig.req().pathMtu(0), 26, "40", "MTU code 0"),
                Arguments.of(MachineRig.req().privateData(new byte[] {0x10, 0x40}), 28, "", "IP CM header is bad"),
                Arguments.of(MachineRig.req().privateData(elsewhere), 28, "", "another destination, 192.0.2.3"));
    }

    @ParameterizedTest
    @MethodSource("badRequests")
    void aBadRequestIsRefusedAndOurUserIsToldWhy(Req.Builder req, int reason, String info, String why) {
        rig.receive(req.build());
        Mad answer = rig.onlyMad();
        Rej rej = (Rej) answer.message();
        assertThat(answer.header().transactionId()).isEqualTo(MachineRig.PEER_TID);
        assertThat(List.of(rej.reason().code(), rej.localCommId(), rej.remoteCommId()))
                .containsExactly(reason, 0, MachineRig.PEER_ID);
        assertThat(rej.additionalInfo()).isEqualTo(HexFormat.of().parseHex(info));
        assertThat(rig.refusals)
                .singleElement()
                .extracting(Ending::text)
                .asString()
                .contains(why);
        assertThat(rig.count("refused." + reason)).isOne();
        assertThat(rig.machine.commIdsInUse()).isZero();
    }

    @Test
    void ourOwnMtuAndTheLimitedPartitionKeyAreTaken() {
        assertThat(rig.request(MachineRig.req().pathMtu(4).partitionKey(0x7FFF))
                        .accept()
                        .prepared
                        .mtu())
                .isEqualTo(2048);
    }

    @ParameterizedTest
    @ValueSource(longs = {0x0106_1D30L, 0x0106_0000L, 0x0111_1D2FL, 0x1_0106_1D2FL})
    void theServiceIdIsMatchedOnAllItsBits(long serviceId) {
        rig.receive(MachineRig.req().serviceId(serviceId).build());
        assertThat(rig.sent()).containsExactly("REJ 8");
    }

    @Test
    void anUnknownClassVersionIsToldOurs() {
        rig.receive(MachineRig.frame(MachineRig.req().build())
                .mad(Mad.of(
                        MadHeader.builder().classVersion(3).build(),
                        MachineRig.req().build())));
        Rej rej = rig.only(Rej.class);
        assertThat(rej.reason().code()).isEqualTo(31);
        assertThat(rej.additionalInfo()).containsExactly(2);
    }
}

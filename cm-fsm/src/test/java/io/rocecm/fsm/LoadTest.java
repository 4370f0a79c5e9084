package io.rocecm.fsm;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.ServiceAddress;
import io.rocecm.codec.cm.RejectReason;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.cm.Subject;
import io.rocecm.fsm.MachineRig.App;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The rig allows 3 messages in flight, and 5 unfinished handshakes for each address. */
class LoadTest {
    private final MachineRig rig = new MachineRig();
    private int lastNumber;

    @BeforeEach
    void addQueuePairs() {
        IntStream.range(8, 40_000).forEach(rig.freeQpns::add);
    }

    @Test
    void reqsBeyondTheWindowWaitForAnAnswerOrForTheOldestToHaveLeft() {
        List<App> apps = Stream.generate(rig::connect).limit(8).toList();
        assertThat(rig.sent()).hasSize(3);

        apps.get(3).end();
        apps.get(1).receive(App::rep);
        assertThat(rig.connect().state()).as("no jumping the queue").isEqualTo(State.IDLE);
        assertThat(rig.fireTimer()).isZero();
        assertThat(rig.only(Req.class).localCommId()).isEqualTo(apps.get(4).id.localCommId);

        assertThat(rig.fireTimer()).isEqualTo(100_000_000);
        assertThat(rig.sent()).containsExactly("REQ", "REQ", "REQ");
    }

    @Test
    void anOverdueAnswerShowsASlowPeerSoTheOthersAreGivenAsLongAgain() {
        List<App> apps = Stream.generate(rig::connect).limit(12).toList();
        rig.fireTimer();
        rig.fireTimer();

        apps.get(0).receive(App::rep);
        assertThat(rig.fireTimer()).isEqualTo(200_000_000);
    }

    @Test
    void aTryWithAnotherQueuePairWaitsItsTurnWithNoTimerRunning() {
        Duration brief = Duration.ofMillis(1);
        App app = rig.connect(ConnectionOptions.builder()
                .responseTimeout(brief)
                .ackTimeout(brief)
                .build());
        Stream.generate(rig::connect).limit(3).toList();

        app.id.handshake().staleRejections = 3;
        rig.receive(app.rej(RejectReason.STALE_CONNECTION));
        assertThat(rig.fireTimer()).isZero();
        rig.quietly(app);
        rig.now += 99_000_000;
        rig.machine.expire(rig.now);
        assertThat(app.state()).isEqualTo(State.IDLE);

        assertThat(rig.fireTimer()).isEqualTo(1_000_000);
        assertThat(rig.only(Req.class).localCommId()).isEqualTo(app.id.localCommId);
    }

    @Test
    void aReqWhoseTurnFindsNoQueuePairWaitsForOne() {
        List<App> apps = Stream.generate(rig::connect).limit(4).toList();
        rig.freeQpns.clear();

        rig.fireTimer();
        rig.freeQpns.add(9);
        rig.machine.queuePairFreed(rig.now);

        assertThat(apps.get(3).state()).isEqualTo(State.REQ_SENT);
    }

    @Test
    void aTimerThatIsDueSoonerComesBeforeTheNextTurn() {
        rig.request(MachineRig.req().remoteResponseTimeout(0));
        Stream.generate(rig::connect).limit(4).toList();
        assertThat(rig.fireTimer()).isEqualTo(500_000);
    }

    @Test
    void dreqsArePacedButStopTheirQueuePairsAtOnceAndAllLeaveBeforeClosing() {
        List<App> apps = Stream.generate(() -> establish(request(MachineRig.PEER)))
                .limit(6)
                .toList();
        rig.quietly(apps.get(0));
        rig.machine.endAll(MachineRig.ENDED, rig.now);
        assertThat(rig.trace).filteredOn(step -> step.startsWith("stop")).hasSize(6);
        assertThat(rig.sent()).hasSize(3);

        App first =
                apps.stream().filter(app -> app.id.lastSent != null).findFirst().orElseThrow();
        rig.receive(first.drep().toBuilder().localCommId(first.id.remoteCommId).build());
        rig.fireTimer();
        assertThat(rig.sent()).containsExactly("DREQ");
        rig.machine.forgetAll(rig.now);
        assertThat(rig.sent()).containsExactly("DREQ", "DREQ");
        assertThat(rig.machine.nextDeadline()).isEmpty();
    }

    @Test
    void whenNobodyWaitsAnyMoreTheLastDreqsAreSentOnceAndAtAPace() {
        Stream.generate(() -> establish(request(MachineRig.PEER))).limit(8).forEach(rig::quietly);
        rig.machine.endAll(MachineRig.ENDED, rig.now);
        rig.machine.stopWaitingForPeers(rig.now);
        assertThat(rig.count("unconfirmed.dreq")).isEqualTo(3);

        assertThat(rig.fireTimer()).isZero();
        assertThat(rig.sent()).hasSize(6);
        assertThat(rig.fireTimer()).isEqualTo(2_000_000);
        assertThat(rig.sent()).hasSize(2);
        rig.runTimersOut();
        assertThat(rig.sent()).isEmpty();
        assertThat(rig.count("unconfirmed.dreq")).isEqualTo(8);
    }

    @Test
    void eachPeerHasAWindowOfItsOwn() {
        Stream.generate(rig::connect).limit(10).forEach(rig::quietly);

        assertThat(rig.connectTo(MachineRig.STRANGER).state()).isEqualTo(State.REQ_SENT);
    }

    @ParameterizedTest
    @CsvSource({"3, 128", "100, 200"})
    void allPeersTogetherGetOneRoundInAMillisecondAndAnAnswerMakesRoom(int window, int round) {
        MachineRig wide = new MachineRig(MachineRig.limits(window, 5, 1000), new Random(1));
        IntStream.range(8, 1000).forEach(wide.freeQpns::add);
        App answered = wide.connect();
        wide.now += 400_000;
        IntStream.range(1, 2 * round + 2)
                .forEach(i -> wide.connectTo(ServiceAddress.parseHost("198.18." + i / 256 + "." + i % 256)));
        assertThat(wide.sent()).hasSize(round);

        answered.receive(App::rep);
        assertThat(wide.fireTimer()).isZero();
        assertThat(wide.sent()).hasSize(1);
        assertThat(wide.fireTimer()).isEqualTo(600_000);
        assertThat(wide.sent()).hasSize(round);
        assertThat(wide.fireTimer()).isEqualTo(1_000_000);
        assertThat(wide.sent()).hasSize(1);
    }

    @Test
    void peersThatAreDueTakeTurns() {
        Stream.generate(rig::connect).limit(6).toList();
        Stream.generate(() -> rig.connectTo(MachineRig.STRANGER)).limit(6).forEach(rig::quietly);
        rig.fireTimer();

        assertThat(rig.frames())
                .map(frame -> frame.ip().destination())
                .containsExactly(
                        MachineRig.PEER,
                        MachineRig.STRANGER,
                        MachineRig.PEER,
                        MachineRig.STRANGER,
                        MachineRig.PEER,
                        MachineRig.STRANGER);
    }

    @Test
    void unansweredReqsHoldOnlyTheirShareOfTheQueuePairsAndAnyAnswerMakesRoom() {
        MachineRig small = new MachineRig(MachineRig.limits(64, 5, 2), new Random(1));
        List<App> apps = Stream.generate(small::connect).limit(4).toList();
        assertThat(small.connectTo(MachineRig.STRANGER).state()).isEqualTo(State.REQ_SENT);
        small.machine.queuePairFreed(small.now);
        assertThat(apps).map(App::state).containsExactly(State.REQ_SENT, State.REQ_SENT, State.IDLE, State.IDLE);

        small.receive(apps.get(0).mra(Subject.REQ));
        assertThat(apps).map(App::state).endsWith(State.REQ_SENT, State.IDLE);
    }

    @Test
    void thoseBehindASilentPeersShareFailWithItAndNoSooner() {
        MachineRig small = new MachineRig(MachineRig.limits(64, 5, 1), new Random(1));
        long began = small.now;
        App first = small.connect();
        App behind = small.connect();
        while (behind.ending == null) {
            small.fireTimer();
        }

        assertThat(small.now - began).isEqualTo(16 * (MachineRig.time(20) + MachineRig.time(17)));
        assertThat(first.ending.reason()).isEqualTo(EndReason.UNREACHABLE);
        assertThat(behind.ending)
                .isEqualTo(Ending.of(
                        EndReason.UNREACHABLE,
                        "unreachable: no answer from 192.0.2.2 to the requests ahead of this one"));
    }

    @Test
    void peersTakeTurnsAtTheQueuePairsThatAreFreed() {
        rig.freeQpns.clear();
        List<App> apps = List.of(rig.connect(), rig.connect(), rig.connectTo(MachineRig.STRANGER));
        for (int qpn = 2; qpn <= 3; qpn++) {
            rig.freeQpns.add(qpn);
            rig.machine.queuePairFreed(rig.now);
        }

        assertThat(apps).map(App::state).containsExactly(State.REQ_SENT, State.IDLE, State.REQ_SENT);
    }

    @Test
    void oneAddressCannotKeepAnotherOutAndFinishingAHandshakeMakesRoom() {
        List<App> noisy = Stream.generate(() -> request(MachineRig.PEER).accept())
                .limit(5)
                .toList();
        assertThat(request(MachineRig.PEER)).isNull();
        assertThat(rig.count("dropped.half-open-limit")).isOne();
        assertThat(request(MachineRig.STRANGER)).isNotNull();

        establish(noisy.get(0));
        assertThat(request(MachineRig.PEER)).isNotNull();
        assertThat(request(MachineRig.PEER)).isNull();
    }

    @Test
    void aFailedHandshakeCountsForAsLongAsItHoldsAQueuePair() {
        Stream.generate(() -> request(MachineRig.PEER).accept().end()).limit(5).toList();
        assertThat(request(MachineRig.PEER)).isNull();
        rig.runTimersOut();
        assertThat(Stream.generate(() -> request(MachineRig.PEER).accept()).limit(5))
                .hasSize(5);
    }

    @Test
    @Tag("sweep")
    void refusalsLockNobodyOutAndOnlySoManyAreRemembered() {
        for (int round = 0; round < 2; round++) {
            for (int i = 0; i < Quotas.TOTAL + 10; i++) {
                assertThat(rig.quietly(request(MachineRig.PEER).end()).ending).isNotNull();
            }
            assertThat(rig.machine.commIdsInUse()).isEqualTo(Quotas.TOTAL);
            rig.runTimersOut();
        }
    }

    @Test
    @Tag("sweep")
    void manyAddressesTogetherAreBoundedToo() {
        for (int i = 0; i < Quotas.TOTAL; i++) {
            request(ServiceAddress.parseHost("198.18." + i / 256 + "." + i % 256))
                    .accept();
        }
        assertThat(request(MachineRig.PEER)).isNull();
        rig.requests.get(0).end();
        rig.fireTimer();
        assertThat(request(MachineRig.PEER)).isNotNull();
    }

    /** Null if the request does not reach the application. */
    private App request(InetAddress from) {
        int before = rig.requests.size();
        lastNumber++;
        rig.receive(MachineRig.frame(MachineRig.req(from, MachineRig.US)
                        .localCommId(lastNumber)
                        .localQpn(lastNumber)
                        .build())
                .addresses(from, MachineRig.US));
        return rig.requests.size() == before ? null : rig.requests.get(before);
    }

    private App establish(App app) {
        rig.machine.firstData(app.accept().ready().id, rig.now);
        return app;
    }
}

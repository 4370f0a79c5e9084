package io.rocecm.fsm;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.PrivateData;
import io.rocecm.api.QueuePair;
import io.rocecm.api.ServiceAddress;
import io.rocecm.api.internal.AllowList;
import io.rocecm.api.internal.QueuePairHandle;
import io.rocecm.codec.Mtu;
import io.rocecm.codec.cm.CmMessage;
import io.rocecm.codec.cm.Drep;
import io.rocecm.codec.cm.Dreq;
import io.rocecm.codec.cm.Gid;
import io.rocecm.codec.cm.IpCmHeader;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.cm.Mra;
import io.rocecm.codec.cm.PathInfo;
import io.rocecm.codec.cm.Rej;
import io.rocecm.codec.cm.RejectReason;
import io.rocecm.codec.cm.Rep;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.cm.Rtu;
import io.rocecm.codec.cm.Subject;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.FrameBuilder;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.random.RandomGenerator;

/** One state machine, with the test in the place of its peer, its application, its device and its clock. */
final class MachineRig implements Surroundings {
    static final InetAddress US = ServiceAddress.parseHost("192.0.2.1");
    static final InetAddress PEER = ServiceAddress.parseHost("192.0.2.2");
    static final InetAddress STRANGER = ServiceAddress.parseHost("192.0.2.3");
    static final int PORT = 7471;
    static final long OUR_GUID = 0x0102_0304_0506_0708L;
    static final long PEER_GUID = 0x1112_1314_1516_1718L;
    static final long PEER_TID = 0x2122_2324_2526_2728L;
    static final int PEER_ID = 0xAABB_CCDD;
    static final int PEER_QPN = 0x123;
    static final int PEER_PSN = 0x45_6789;
    static final Ending ENDED = Ending.of(EndReason.CANCELLED, "ended by the test");
    static final Settings SETTINGS = limits(3, 5, 1000);

    final StateMachine machine;
    final Service service = new Service(ServiceAddress.of(US, PORT), 4, this);
    final List<App> requests = new ArrayList<>();
    final List<Ending> refusals = new ArrayList<>();
    /** Frames and the device's calls, in the order in which they happened. */
    final List<String> trace = new ArrayList<>();

    final Deque<Integer> freeQpns = new ArrayDeque<>(List.of(2, 3, 4, 5, 6, 7));
    /** Starts just short of overflow, as System.nanoTime may. */
    long now = Long.MAX_VALUE - 1_000_000_000L;

    int priority;

    private final Framing framing;
    private final List<Frame> outbox = new ArrayList<>();

    MachineRig() {
        this(new Random(1));
    }

    MachineRig(RandomGenerator random) {
        this(SETTINGS, random);
    }

    MachineRig(Settings settings, RandomGenerator random) {
        machine = new StateMachine(settings, this, random, this::on);
        framing = new Framing(machine.counters(), 0xC123);
        machine.listen(service);
    }

    /** The application's side of one connection. */
    final class App {
        CmId id;
        PrivateData fromPeer;
        int peerMaxReadsOut;
        int peerMaxReadsIn;
        QueuePair prepared;
        QueuePair established;
        Ending ending;

        State state() {
            return machine.stateOf(id);
        }

        void established(QueuePair queuePair, PrivateData data) {
            assertThat(established).isNull();
            assertThat(ending).isNull();
            established = queuePair;
            fromPeer = data;
        }

        void ended(Ending how) {
            assertThat(ending).isNull();
            ending = how;
        }

        App accept() {
            machine.accept(id, ConnectionOptions.defaults(), now);
            return this;
        }

        App ready() {
            machine.queuePairReady(id, now);
            return this;
        }

        App end() {
            machine.end(id, ENDED, now);
            return this;
        }

        App receive(Function<App, CmMessage> message) {
            MachineRig.this.receive(message.apply(this));
            return this;
        }

        Rep rep() {
            return Rep.builder()
                    .localCommId(PEER_ID)
                    .remoteCommId(id.localCommId)
                    .localCaGuid(PEER_GUID)
                    .localQpn(PEER_QPN)
                    .startingPsn(PEER_PSN)
                    .responderResources(3)
                    .initiatorDepth(5)
                    .targetAckDelay(15)
                    .rnrRetryCount(4)
                    .build();
        }

        Rtu rtu() {
            return Rtu.builder()
                    .localCommId(PEER_ID)
                    .remoteCommId(id.localCommId)
                    .build();
        }

        Mra mra(Subject subject) {
            return Mra.builder()
                    .localCommId(PEER_ID)
                    .remoteCommId(id.localCommId)
                    .subject(subject)
                    .serviceTimeout(22)
                    .build();
        }

        Rej rej(RejectReason reason) {
            return Rej.builder()
                    .localCommId(PEER_ID)
                    .remoteCommId(id.localCommId)
                    .subject(Subject.REQ)
                    .reason(reason)
                    .build();
        }

        Dreq dreq() {
            int qpn = prepared == null ? 0 : prepared.localQpn();
            return Dreq.builder()
                    .localCommId(PEER_ID)
                    .remoteCommId(id.localCommId)
                    .remoteQpn(qpn)
                    .build();
        }

        Drep drep() {
            return Drep.builder()
                    .localCommId(PEER_ID)
                    .remoteCommId(id.localCommId)
                    .build();
        }
    }

    private record Handle(int qpn) implements QueuePairHandle {}

    /** {@link #SETTINGS}, with other limits for each address. */
    static Settings limits(int maxInFlight, int maxHalfOpen, int maxUnanswered) {
        return new Settings(
                Duration.ofSeconds(8),
                Duration.ofSeconds(4),
                Duration.ofSeconds(70),
                Duration.ofSeconds(60),
                maxInFlight,
                maxHalfOpen,
                32,
                maxUnanswered,
                Duration.ZERO,
                AllowList.EVERYONE,
                Integer.MAX_VALUE,
                0);
    }

    static Settings with(Duration keepAlive, AllowList allowed, int maxPerPeer) {
        Settings usual = SETTINGS;
        return new Settings(
                usual.maxWait(),
                usual.maxTimewait(),
                usual.maxMraWait(),
                usual.decisionTimeout(),
                usual.maxInFlight(),
                usual.maxHalfOpenPerAddress(),
                usual.maxReads(),
                usual.maxUnansweredPerAddress(),
                keepAlive,
                allowed,
                maxPerPeer,
                0);
    }

    /** A REQ as Linux sends it, with a different value in each field that matters. */
    static Req.Builder req() {
        return req(PEER, US);
    }

    static Req.Builder req(InetAddress from, InetAddress to) {
        return Req.builder()
                .localCommId(PEER_ID)
                .serviceId(ServiceAddress.of(to, PORT).serviceId())
                .localCaGuid(PEER_GUID)
                .localQpn(PEER_QPN)
                .startingPsn(PEER_PSN)
                .responderResources(8)
                .initiatorDepth(4)
                .remoteResponseTimeout(20)
                .localResponseTimeout(19)
                .maxCmRetries(2)
                .retryCount(6)
                .rnrRetryCount(5)
                .pathMtu(3)
                .primaryPath(path(from, to).build())
                .privateData(
                        IpCmHeader.of(new InetSocketAddress(from, 40000), to).toBytes());
    }

    static PathInfo.Builder path(InetAddress from, InetAddress to) {
        return PathInfo.builder()
                .localGid(Gid.of(from))
                .remoteGid(Gid.of(to))
                .trafficClass(104)
                .flowLabel(0x12345)
                .hopLimit(64)
                .ackTimeout(17);
    }

    static FrameBuilder frame(CmMessage message) {
        return Frame.builder().addresses(PEER, US).mad(Mad.of(PEER_TID, message));
    }

    /** A connection to the peer that no state machine knows. */
    static CmId looseId() {
        return new CmId(CmId.Role.SERVER, ServiceAddress.of(US, PORT), ServiceAddress.of(PEER, PORT), 0);
    }

    static long time(int exponent) {
        return 4096L << exponent;
    }

    void receive(CmMessage message) {
        receive(frame(message));
    }

    void receive(FrameBuilder frame) {
        Received message = framing.unwrap(frame.build());
        if (message != null) {
            machine.receive(message, now);
        }
    }

    App connect() {
        return connect(ConnectionOptions.defaults());
    }

    App connectTo(InetAddress peer) {
        return connect(US, ServiceAddress.of(peer, PORT), ConnectionOptions.defaults());
    }

    App connect(ConnectionOptions options) {
        return connect(US, ServiceAddress.of(PEER, PORT), options);
    }

    App connect(InetAddress from, ServiceAddress peer, ConnectionOptions options) {
        App app = new App();
        app.id = machine.newClient(from, peer, options, now);
        app.id.owner = app;
        machine.connect(app.id, now);
        return app;
    }

    App request() {
        return request(req());
    }

    App request(Req.Builder req) {
        int before = requests.size();
        receive(req.build());
        assertThat(requests).hasSize(before + 1);
        return requests.get(before);
    }

    App establishedClient() {
        return quietly(connect().receive(App::rep).ready());
    }

    App establishedServer() {
        return quietly(request().accept().ready().receive(App::rtu));
    }

    /** Another connection of the same peer, with this number added to its comm id and QPN. */
    static Req.Builder anotherReq(int number) {
        return req().localCommId(PEER_ID + number).localQpn(PEER_QPN + number);
    }

    /** Fires timers until TIMEWAIT gives a queue pair back, and says so as a device would. */
    void freeAQueuePair() {
        int before = freeQpns.size();
        while (freeQpns.size() == before) {
            fireTimer();
        }
        machine.queuePairFreed(now);
    }

    /** Forgets what was sent on the way here. */
    App quietly(App app) {
        outbox.clear();
        trace.clear();
        return app;
    }

    /** Moves the clock to the next deadline, and returns how far that was. */
    long fireTimer() {
        long waited = machine.nextDeadline().orElseThrow() - now;
        now += waited;
        machine.expire(now);
        return waited;
    }

    void runTimersOut() {
        for (int fired = 0; machine.nextDeadline().isPresent(); fired++) {
            assertThat(fired).as("timers that never end").isLessThan(1000);
            fireTimer();
        }
    }

    /** Takes the frames sent since the last call. */
    List<Frame> frames() {
        List<Frame> frames = List.copyOf(outbox);
        outbox.clear();
        return frames;
    }

    List<String> sent() {
        return frames().stream().map(MachineRig::name).toList();
    }

    Mad onlyMad() {
        List<Frame> frames = frames();
        assertThat(frames).hasSize(1);
        return frames.get(0).mad().orElseThrow();
    }

    <T extends CmMessage> T only(Class<T> type) {
        return type.cast(onlyMad().message());
    }

    long count(String counter) {
        return machine.counters().snapshot().get(counter);
    }

    private static String name(Frame frame) {
        CmMessage message = frame.mad().orElseThrow().message();
        return message.type().name()
                + (message instanceof Rej rej ? " " + rej.reason().code() : "");
    }

    private void send(Frame frame) {
        assertThat(frame.hasValidIcrc()).isTrue();
        outbox.add(frame);
        trace.add(name(frame));
    }

    @Override
    public long caGuid(InetAddress local) {
        return OUR_GUID;
    }

    @Override
    public Mtu mtu(InetAddress local) {
        return Mtu.ofBytes(2048);
    }

    @Override
    public int vlanPriority(InetAddress local, int trafficClass) {
        return priority;
    }

    @Override
    public QueuePairHandle reserveQueuePair(CmId id) {
        return freeQpns.isEmpty() ? null : new Handle(freeQpns.poll());
    }

    private void on(Event event) {
        if (event instanceof Event.Send send) {
            send(framing.wrap(send.mad()));
        } else if (event instanceof Event.Requested requested) {
            App app = new App();
            app.id = requested.id();
            app.id.owner = app;
            app.fromPeer = requested.fromPeer();
            app.peerMaxReadsOut = requested.req().initiatorDepth();
            app.peerMaxReadsIn = requested.req().responderResources();
            requests.add(app);
        } else if (event instanceof Event.Refused refused) {
            refusals.add(refused.why());
        } else if (event instanceof Event.Prepare prepare) {
            appOf(prepare.id()).prepared = prepare.id().queuePair();
            trace.add("prepare " + prepare.id().queuePair().localQpn());
        } else if (event instanceof Event.Stop stop) {
            trace.add("stop " + stop.queuePair().qpn());
        } else if (event instanceof Event.Release release) {
            assertThat(freeQpns).doesNotContain(release.queuePair().qpn());
            freeQpns.add(release.queuePair().qpn());
        } else if (event instanceof Event.Established up) {
            appOf(up.id()).established(up.id().queuePair(), up.fromPeer());
        } else if (event instanceof Event.Changed) {
            trace.add("changed");
        } else if (event instanceof Event.Ended ended) {
            appOf(ended.id()).ended(ended.ending());
        }
    }

    private static App appOf(CmId id) {
        return (App) id.owner;
    }
}

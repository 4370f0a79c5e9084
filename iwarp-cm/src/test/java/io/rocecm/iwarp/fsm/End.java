package io.rocecm.iwarp.fsm;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.PrivateData;
import io.rocecm.api.ServiceAddress;
import io.rocecm.iwarp.codec.Bytes;
import io.rocecm.iwarp.codec.FpduReader;
import io.rocecm.iwarp.codec.Framing;
import io.rocecm.iwarp.codec.MpaFrame;
import io.rocecm.iwarp.codec.Negotiation;
import io.rocecm.iwarp.codec.Rtr;
import io.rocecm.iwarp.codec.Segment;
import io.rocecm.iwarp.codec.Terminate;
import io.rocecm.iwarp.codec.TerminateCause;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** One state machine with a socket, a timer, a device and an application that do only what a test says. */
final class End implements MpaHost, Owner {
    static final ServiceAddress PEER = ServiceAddress.parse("127.0.0.1:7471");
    static final Ending OURS = Ending.of(EndReason.DISCONNECTED, "disconnected");

    final ByteArrayOutputStream output = new ByteArrayOutputStream();
    /** Calls on the socket and the device, in order. */
    final List<String> calls = new ArrayList<>();

    final List<Segment> segments = new ArrayList<>();
    final List<Ending> endings = new ArrayList<>();
    MpaStateMachine machine;
    Duration timer;
    Depths depths;
    Negotiation agreed;
    PrivateData fromPeer;

    /** A default endpoint's settings, to be changed. */
    static final class Setup {
        int revision = 2;
        boolean fallback = true;
        boolean crc = true;
        boolean markers;
        Set<Rtr> offered = Set.of();
        Set<Rtr> accepted = Set.of(Rtr.values());
        boolean strict;
        int maxReads = 32;
        Duration delay = Duration.ZERO;

        static MpaSettings of(Consumer<Setup> change) {
            Setup s = new Setup();
            change.accept(s);
            MpaSettings.Times times = new MpaSettings.Times(
                    Duration.ofSeconds(5),
                    Duration.ofSeconds(70),
                    Duration.ofSeconds(60),
                    Duration.ofSeconds(3),
                    s.delay);
            return new MpaSettings(
                    s.revision, s.fallback, s.crc, s.markers, s.offered, s.accepted, s.strict, s.maxReads, 700, times);
        }
    }

    static ConnectionOptions depths(int ird, int ord) {
        return ConnectionOptions.builder().maxReadsIn(ird).maxReadsOut(ord).build();
    }

    static End initiator(Consumer<Setup> change, ConnectionOptions options) {
        End end = new End();
        end.machine = MpaStateMachine.connect(Setup.of(change), end, end, PEER, options);
        return end;
    }

    static End responder(Consumer<Setup> change) {
        End end = new End();
        end.machine = MpaStateMachine.respond(Setup.of(change), end, end, PEER);
        return end;
    }

    /** A new machine, led to a state. What it sent and called on the way is forgotten. */
    static End in(MpaState state) {
        End end = switch (state) {
            case IDLE -> throw new IllegalArgumentException("no machine rests in IDLE");
            case CONNECTING -> initiator(s -> {}, depths(8, 4));
            case REQUEST_SENT -> in(MpaState.CONNECTING).then(MpaStateMachine::tcpConnected);
            case REPLY_RECEIVED -> in(MpaState.REQUEST_SENT).reply("50 02 0004 0004 0008");
            case PAUSING, RTR_SENT ->
                initiator(
                                s -> {
                                    s.offered = Set.of(Rtr.READ);
                                    s.delay = Duration.ofMillis(state == MpaState.PAUSING ? 1 : 0);
                                },
                                depths(8, 4))
                        .then(MpaStateMachine::tcpConnected)
                        .reply("50 02 0004 8004 4008")
                        .then(MpaStateMachine::queuePairReady);
            case AWAITING_REQUEST -> responder(s -> {});
            case REQUEST_RECEIVED -> in(MpaState.AWAITING_REQUEST).request("50 02 0004 8008 4004");
            case ACCEPTED -> in(MpaState.REQUEST_RECEIVED).then(m -> m.accept(depths(4, 8)));
            case REPLY_SENT -> in(MpaState.ACCEPTED).then(MpaStateMachine::queuePairReady);
            case ESTABLISHED -> in(MpaState.REPLY_RECEIVED).then(MpaStateMachine::queuePairReady);
            case DRAINING -> in(MpaState.ESTABLISHED).then(m -> m.end(OURS));
            case FIN_SENT -> in(MpaState.DRAINING).then(MpaStateMachine::queuePairDrained);
            case REJECT_SENT -> in(MpaState.REQUEST_RECEIVED).then(m -> m.reject(PrivateData.EMPTY));
            case LINGERING -> in(MpaState.REJECT_SENT).then(MpaStateMachine::timerExpired);
            case CLOSED -> in(MpaState.LINGERING).then(MpaStateMachine::timerExpired);
        };
        assertThat(end.machine.state()).isEqualTo(state);
        end.take();
        end.calls.clear();
        return end;
    }

    End then(Consumer<MpaStateMachine> step) {
        step.accept(machine);
        return this;
    }

    End request(String hexBehindKey) {
        return then(m -> m.receive(Bytes.buffer(Bytes.REQUEST_KEY + hexBehindKey)));
    }

    End reply(String hexBehindKey) {
        return then(m -> m.receive(Bytes.buffer(Bytes.REPLY_KEY + hexBehindKey)));
    }

    End fpdus(Segment... sent) {
        return then(m -> m.receive(ByteBuffer.wrap(Bytes.stream(new Framing(true, false), List.of(sent)))));
    }

    byte[] take() {
        byte[] bytes = output.toByteArray();
        output.reset();
        return bytes;
    }

    /** The flags and all behind them, of the one frame that was sent. */
    String takeFrame() {
        return HexFormat.of().formatHex(take()).substring(2 * MpaFrame.KEY_SIZE);
    }

    List<Segment> takeSegments() {
        ByteBuffer stream = ByteBuffer.wrap(take());
        FpduReader reader = new FpduReader(new Framing(true, false));
        List<Segment> sent = new ArrayList<>();
        while (stream.hasRemaining()) {
            sent.add(Bytes.value(reader.read(stream)));
        }
        return sent;
    }

    TerminateCause takeTerminate() {
        List<Segment> sent = takeSegments();
        assertThat(sent).hasSize(1);
        return Terminate.of(sent.get(0)).flatMap(Terminate::cause).orElseThrow();
    }

    /** Lets the time for last words pass, and gives the one ending. */
    Ending ending() {
        while (machine.state() == MpaState.REJECT_SENT || machine.state() == MpaState.LINGERING) {
            machine.timerExpired();
        }
        assertThat(endings).hasSize(1);
        return endings.get(0);
    }

    @Override
    public void connect() {
        calls.add("connect");
    }

    @Override
    public void write(Iterator<byte[]> frames, Runnable onWritten) {
        frames.forEachRemaining(output::writeBytes);
        onWritten.run();
    }

    @Override
    public void setReading(boolean on) {}

    @Override
    public void shutdownOutput() {
        calls.add("FIN");
    }

    @Override
    public void close() {
        calls.add("close");
    }

    @Override
    public void reset() {
        calls.add("RST");
    }

    @Override
    public void startTimer(Duration delay) {
        timer = delay;
    }

    @Override
    public void stopTimer() {
        timer = null;
    }

    @Override
    public void record(MpaStep step) {}

    @Override
    public void entered(MpaState state) {}

    @Override
    public void requested(MpaFrame request) {
        calls.add("requested");
    }

    @Override
    public void prepareQueuePair(Depths settled) {
        depths = settled;
        calls.add("prepare");
    }

    @Override
    public void drainQueuePair() {
        calls.add("drain");
    }

    @Override
    public void stopQueuePair() {
        calls.add("stop");
    }

    @Override
    public void established(Negotiation frames, PrivateData data) {
        assertThat(agreed).isNull();
        assertThat(endings).isEmpty();
        agreed = frames;
        fromPeer = data;
    }

    @Override
    public void received(Segment segment) {
        assertThat(agreed).isNotNull();
        assertThat(endings).isEmpty();
        segments.add(segment);
    }

    @Override
    public void ended(Ending ending) {
        endings.add(ending);
    }
}

package io.rocecm.ernic.qp1;

import io.rocecm.api.Route;
import io.rocecm.api.Scheduler;
import io.rocecm.api.internal.AddressText;
import io.rocecm.api.internal.Stages;
import io.rocecm.codec.Decoded;
import io.rocecm.codec.Mac;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.FrameBuilder;
import io.rocecm.ernic.InterruptLine;
import io.rocecm.ernic.device.Device;
import io.rocecm.ernic.device.Settings;
import io.rocecm.ernic.map.Field;
import io.rocecm.ernic.map.Register;
import io.rocecm.ernic.map.Registers;
import io.rocecm.transport.Link;
import io.rocecm.transport.Loop;
import io.rocecm.transport.Router;
import io.rocecm.transport.Transport;
import io.rocecm.transport.internal.NextHops;
import java.io.IOException;
import java.net.BindException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** CM frames through the device's own QP1. It polls quickly after traffic and ever more slowly without. */
public final class Qp1Transport implements Transport {
    private static final long FIRST_PAUSE_NANOS = 20_000;
    private static final int MOST_QUEUED = 4096;
    private static final int POLLS_WHEN_CLOSING = 1000;
    /** A send takes microseconds. */
    private static final long STUCK_NANOS = 250_000_000;

    private static final String STUCK =
            "our own QP1 completes no send, so the peer may have heard nothing: check the DMA"
                    + " memory's bus address and the link, as rocecm doctor does";

    private final Settings settings;
    private final Router router;
    private final Loop loop;
    private final boolean ownsLoop;
    private final NextHops nextHops;
    private final Queue<Frame> queued = new ArrayDeque<>();
    private volatile @Nullable Qp1Rings rings;
    private @Nullable InterruptLine interrupts;
    private Receiver receiver = frame -> {};
    private Scheduler.@Nullable Timer timer;
    private long pauseNanos = FIRST_PAUSE_NANOS;
    private boolean receiving;
    private boolean stopped;
    private long lastProgress;
    private @Nullable String blockage;

    public Qp1Transport(
            Settings settings, Router router, Loop loop, boolean ownsLoop, @Nullable InterruptLine interrupts) {
        this.settings = settings;
        this.router = router;
        this.loop = loop;
        this.ownsLoop = ownsLoop;
        this.interrupts = interrupts;
        nextHops = new NextHops(router, loop, this::routed, () -> receiver.sendFailed());
    }

    /** Gives the transport its rings, which a driver that adopts has only once it has done so. */
    public void plugInto(Qp1Rings running) {
        rings = running;
    }

    private Qp1Rings rings() {
        Qp1Rings running = rings;
        if (running == null) {
            throw new IllegalStateException(Device.NOT_ADOPTED);
        }
        return running;
    }

    private Device device() {
        return rings().device();
    }

    @Override
    public Loop loop() {
        return loop;
    }

    @Override
    public int sourcePort() {
        return settings.profile().udpSourcePort();
    }

    @Override
    public int vlanPriority(InetAddress local, int trafficClass) {
        return router.vlanPriority(local, trafficClass);
    }

    @Override
    public void start(Receiver frames) {
        receiver = frames;
    }

    @Override
    public List<Link> bind(InetAddress local) throws IOException {
        List<Link> links = router.links(local);
        try {
            if (local.isAnyLocalAddress()) {
                links = oneOfEachFamily(links);
            }
            device().registers().checkAlive();
            links.forEach(link -> device().addresses().fix(link.address(), link.mac()));
        } catch (IllegalStateException e) {
            throw new BindException(e.getMessage());
        }
        if (!receiving) {
            receiving = true;
            startReceiving();
        }
        return links;
    }

    /** A wildcard stands for the addresses that the device holds or, while it has none, for the only candidates. */
    private List<Link> oneOfEachFamily(List<Link> all) throws BindException {
        List<Link> chosen = new ArrayList<>();
        for (Link link : all) {
            InetAddress address = link.address();
            boolean suits = device().addresses().isEmpty()
                    ? !address.isLoopbackAddress() && !address.isLinkLocalAddress()
                    : device().addresses().includes(address);
            if (suits) {
                chosen.add(link);
            }
        }
        long families = chosen.stream()
                .map(link -> link.address().getClass())
                .distinct()
                .count();
        if (chosen.isEmpty() || families < chosen.size()) {
            throw new BindException("the device has one address of each family, so name it instead of a wildcard; the"
                    + " host has "
                    + all.stream()
                            .map(link -> AddressText.format(link.address()))
                            .collect(Collectors.joining(", ")));
        }
        return chosen;
    }

    @Override
    public CompletionStage<Route> route(@Nullable InetAddress from, InetAddress peer) {
        return nextHops.route(from == null ? device().addresses().held(peer instanceof Inet6Address) : from, peer);
    }

    @Override
    public void send(Frame frame) {
        if (frame.ethernet().isPresent()) {
            enqueue(frame);
        } else {
            nextHops.send(frame);
        }
    }

    private void routed(Frame packet, Route route) {
        FrameBuilder whole = packet.toBuilder()
                .ethernet(
                        Mac.of(route.localMac().bits()),
                        Mac.of(route.nextHopMac().bits()));
        route.vlan()
                .ifPresent(id ->
                        whole.vlan(id, vlanPriority(route.local(), packet.ip().trafficClass())));
        enqueue(whole.build());
    }

    private void enqueue(Frame frame) {
        if (stopped || queued.size() == MOST_QUEUED || frame.length() > Qp1Rings.FRAME_BYTES) {
            receiver.sendFailed();
            return;
        }
        queued.add(frame);
        try {
            transmit();
        } catch (RuntimeException e) {
            giveUp(e);
        }
        // An answer is likely soon.
        if (pauseNanos > FIRST_PAUSE_NANOS) {
            pauseNanos = FIRST_PAUSE_NANOS;
            cancelTimer();
        }
        arm();
    }

    private void transmit() {
        if (queued.isEmpty() && rings().outstanding() == 0) {
            return;
        }
        device().registers().checkAlive();
        int before = rings().outstanding();
        for (int failed = rings().reap(); failed > 0; failed--) {
            receiver.sendFailed();
        }
        noteProgress(before == 0 || rings().outstanding() < before);
        while (!queued.isEmpty() && rings().hasRoom()) {
            Frame frame = queued.remove();
            rings().post(frame);
            receiver.sent(frame);
        }
    }

    private void noteProgress(boolean moved) {
        if (moved) {
            lastProgress = loop.nanoTime();
            blockage = null;
        } else if (blockage == null && loop.nanoTime() - lastProgress >= STUCK_NANOS) {
            blockage = STUCK;
            settings.warnings().accept(STUCK);
        }
    }

    @Override
    public Optional<String> blockage() {
        return Optional.ofNullable(blockage).or(() -> Optional.ofNullable(rings).map(Qp1Rings::misreading));
    }

    private void startReceiving() {
        InterruptLine line = interrupts;
        if (line != null) {
            // The causes of data traffic would wake us for nothing.
            Registers registers = device().registers();
            registers.write(Register.INTEN, Field.MAD_INTERRUPT.mask(registers.generation()));
            line.start(() -> loop.execute(() -> interrupted(line)), e -> loop.execute(() -> pollInstead(e)));
            line.unmask();
        }
        arm();
    }

    /** The cause is cleared before the ring is read, so that a packet that comes in between raises it again. */
    private void interrupted(InterruptLine line) {
        if (stopped) {
            return;
        }
        if (device().registers().isDead()) {
            giveUp(new IllegalStateException(Registers.DEAD));
            return;
        }
        device().registers().with(Field.MAD_INTERRUPT, 1).write();
        line.unmask();
        poll();
    }

    private void pollInstead(IOException failure) {
        settings.warnings().accept("interrupts have failed, so QP1 is polled: " + Stages.describe(failure));
        interrupts = null;
        arm();
    }

    private void poll() {
        cancelTimer();
        int received = 0;
        try {
            // At most one ringful, so that a flood leaves room for timers.
            while (!stopped && received < rings().depth() && receiveOne()) {
                received++;
            }
        } finally {
            pauseNanos = received > 0
                    ? FIRST_PAUSE_NANOS
                    : Math.min(2 * pauseNanos, settings.qp1PollInterval().toNanos());
            arm();
        }
    }

    private boolean receiveOne() {
        Decoded<Frame> next;
        try {
            transmit();
            next = rings().take();
        } catch (RuntimeException e) {
            giveUp(e);
            return false;
        }
        if (next instanceof Decoded.Ok<Frame> ok) {
            nextHops.heard(ok.value());
            receiver.received(ok.value());
        } else if (next instanceof Decoded.Failure<Frame> failure) {
            receiver.undecodable(failure.error());
        }
        return next != null;
    }

    /** With interrupts there is a timer only while sends are under way, and once more after traffic. */
    private void arm() {
        boolean busy = rings().outstanding() > 0 || !queued.isEmpty() || pauseNanos == FIRST_PAUSE_NANOS;
        if (timer == null && !stopped && (busy || (receiving && interrupts == null))) {
            timer = loop.schedule(Duration.ofNanos(pauseNanos), this::poll);
        }
    }

    private void cancelTimer() {
        if (timer != null) {
            timer.cancel();
            timer = null;
        }
    }

    private void giveUp(RuntimeException cause) {
        blockage = "QP1 has stopped: " + Stages.describe(cause);
        settings.warnings().accept(blockage);
        halt();
    }

    private void halt() {
        stopped = true;
        cancelTimer();
        while (queued.poll() != null) {
            receiver.sendFailed();
        }
    }

    /** Gives the last frames, such as a DREP, the microseconds that they need. On the loop, before the device closes. */
    public void stop() {
        try {
            for (int polls = 0; !stopped && rings != null && polls < POLLS_WHEN_CLOSING; polls++) {
                transmit();
            }
        } catch (RuntimeException e) {
            giveUp(e);
        }
        halt();
    }

    @Override
    public void close() {
        loop.runOrExecute(this::stop);
        if (ownsLoop) {
            loop.close();
        }
    }
}

package io.rocecm.testkit.sim;

import io.rocecm.api.Connection;
import io.rocecm.api.Endpoint;
import io.rocecm.api.QueuePair;
import io.rocecm.ernic.Ernic;
import io.rocecm.ernic.model.ErnicModel;
import io.rocecm.transport.MemoryNetwork;
import io.rocecm.transport.RoceEndpoint;
import io.rocecm.transport.Transport;
import io.rocecm.transport.journal.JournalFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** One process, from its start to its crash or exit: a driver, an endpoint and an application. */
final class SimulatedProgram {
    /** How CM frames reach the endpoint. */
    enum Attachment {
        SHARED_WIRE,
        QP1_WITH_INTERRUPTS,
        QP1_POLLED
    }

    static final long LONGEST_POLL_MILLIS = 50;

    final MemoryNetwork wire;
    final AuditedPort port;
    final Endpoint endpoint;
    final Application application;

    private final World world;
    private final SimulatedHost host;
    private final ProcessLoop loop;
    private final Attachment attachment;
    private long callbacksBusyUntil;
    private boolean killed;
    private List<QueuePair> leftUp = List.of();

    SimulatedProgram(World world, Network network, SimulatedHost host, ErnicModel model, Attachment attachment) {
        this.world = world;
        this.host = host;
        this.attachment = attachment;
        loop = new ProcessLoop(world);
        wire = new MemoryNetwork(loop);
        wire.intercept(frame -> network.send(host, frame));
        port = new AuditedPort(world, host, model, world.millis(10, 4000));
        Transport cable = wire.attach(host.addresses.toArray(InetAddress[]::new));
        try {
            boolean shared = attachment == Attachment.SHARED_WIRE;
            Ernic driver = openDriver(model);
            RoceEndpoint.Builder builder = RoceEndpoint.builder(
                            shared ? model.share(cable) : driver.qp1(model.plugInto(cable), loop))
                    .device(port.around(world.sabotage.driver(driver)))
                    .random(world.random.split())
                    .callbacks(this::callBack)
                    .maxTimewait(port.maxTimewait)
                    .maxWait(world.millis(100, 8000))
                    .maxMraWait(world.millis(500, 70_000))
                    .maxInFlight(world.oneOf(List.of(1, 2, 64)))
                    .maxHalfOpenPerAddress(world.oneOf(List.of(1, 4, 128)))
                    .decisionTimeout(world.millis(100, 60_000));
            if (world.random.nextBoolean()) {
                builder.keepAlive(world.millis(50, 5000));
            }
            endpoint = host.disk == null
                    ? builder.open()
                    : JournalFile.simulating(
                            host.disk, builder.journal(Path.of("journal")).onAdopted(this::onAdopted)::open);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        application = new Application(world, host, endpoint, loop, frame -> network.send(host, frame));
    }

    private void onAdopted(Connection connection) {
        world.count("adopted", 1);
        application.established(connection);
    }

    /** Each connection that was up when the last process ended is up now, and none that its application saw end. */
    void checkAdoptionAfter(SimulatedProgram before) {
        List<QueuePair> adopted =
                endpoint.connections().stream().map(Connection::queuePair).toList();
        for (QueuePair up : before.leftUp) {
            world.require(
                    adopted.contains(up) || !port.wasEnabled(up.localQpn()), () -> host + " has not adopted " + up);
        }
        for (QueuePair queuePair : adopted) {
            world.require(!before.application.hasSeenEnd(queuePair), () -> host + " has brought back " + queuePair);
        }
    }

    private Ernic openDriver(ErnicModel model) throws IOException {
        Ernic.Builder driver = Ernic.builder(port.window())
                .generation(host.generation)
                .dma(model.dma())
                .qpns(SimulatedHost.FIRST_QPN, host.lastQpn)
                .resetLive(host.disk == null)
                .adopting(host.disk != null)
                .mac(MemoryNetwork.macOf(host.addresses.get(0)))
                .limits(4096, world.oneOf(List.of(0, 4, 16, 255)))
                .retransmitBuffers(4)
                .random(world.random)
                .qp1Depth(8)
                .qp1PollInterval(world.millis(10, LONGEST_POLL_MILLIS))
                .watchInterval(world.millis(20, 500))
                .drainTimeout(world.millis(500, 8000))
                .warnings(text -> world.note(() -> host + " warns: " + text));
        host.addresses.forEach(driver::address);
        if (world.random.nextBoolean()) {
            driver.stepExecutor(step -> loop.schedule(world.millis(0.1, 10_000), step));
        }
        if (attachment == Attachment.QP1_WITH_INTERRUPTS) {
            driver.interrupts(model.interrupts());
        }
        return driver.open();
    }

    /** One thread for all callbacks, which a slow one holds up. */
    private void callBack(Runnable callback) {
        long now = loop.nanoTime();
        callbacksBusyUntil = Math.max(callbacksBusyUntil, now);
        if (world.strikes(Fault.SLOW_CALLBACK)) {
            callbacksBusyUntil += world.millis(0.1, 500).toNanos();
        }
        loop.schedule(Duration.ofNanos(callbacksBusyUntil - now), callback);
    }

    void audit() {
        if (!killed) {
            port.audit();
        }
    }

    /** Nothing is sent, and nothing is put in order. False if it was dead already. */
    boolean kill() {
        if (killed) {
            return false;
        }
        killed = true;
        leftUp = endpoint.connections().stream().map(Connection::queuePair).toList();
        loop.close();
        countMessages();
        return true;
    }

    void killAfter(int steps, Runnable kill) {
        loop.killAfter(steps, kill);
    }

    /** Leaves its connections up, and exits. */
    @SuppressWarnings("FutureReturnValueIgnored") // As for close.
    void detach(Runnable then) {
        port.maxTimewait = Duration.ZERO;
        application.closing();
        endpoint.detach();
        endpoint.closeAsync().thenRun(() -> {
            kill();
            leftUp = port.held().stream()
                    .filter(lease -> lease.phase() == Lease.Phase.RUNNING)
                    .map(Lease::agreed)
                    .toList();
            then.run();
        });
    }

    @SuppressWarnings("FutureReturnValueIgnored") // If it never completes, the host stays down and the run fails.
    void close(Runnable then) {
        port.maxTimewait = Duration.ZERO;
        application.closing();
        endpoint.closeAsync().thenRun(() -> {
            countMessages();
            // The callbacks that are still due come first.
            callBack(() -> {
                world.require(!application.isWaiting(), () -> host + " was closed, and " + application);
                then.run();
            });
        });
    }

    /** Every comm id that is not established has a timer, so none is left either. Polling QP1 takes one for good. */
    boolean isAtRest() {
        return !application.isWaiting()
                && port.held().isEmpty()
                && loop.waiting() == (attachment == Attachment.QP1_POLLED ? 1 : 0)
                && endpoint.connections().isEmpty();
    }

    private void countMessages() {
        endpoint.counters().forEach((name, count) -> {
            if (count > 0) {
                world.count("cm." + name, count);
            }
        });
    }

    @Override
    public String toString() {
        return host + " holds " + port.held() + ", " + loop.waiting() + " timers and " + endpoint.connections()
                + ", and " + application;
    }
}

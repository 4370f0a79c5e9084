package io.rocecm.testkit.sim;

import io.rocecm.api.Connection;
import io.rocecm.api.ServiceAddress;
import io.rocecm.api.internal.Callbacks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** One small network's life: a probe of the healthy hosts, connections under faults, calm, and the same probe again. */
final class Episode {
    /** Above the longest chain of retries and MRA waits that the hosts' settings allow. */
    private static final Duration TIME_TO_SETTLE = Duration.ofMinutes(10);

    private final World world;
    private final Network network;
    private final List<SimulatedHost> hosts = new ArrayList<>();
    private final int queuePairs;
    private final int attempts;
    private final double longestGapMillis;
    private int attempted;

    Episode(World world) {
        this.world = world;
        network = new Network(world);
        queuePairs = world.random.nextInt(2, 13);
        attempts = world.random.nextInt(100, 500);
        longestGapMillis = world.millis(100, 3000).toMillis();
    }

    /** Returns how many connections were attempted under faults. */
    int play() {
        try {
            Callbacks.divertingReports(this::onReport, this::playActs);
        } catch (RuntimeException e) {
            throw world.failure("a step threw " + e, e);
        }
        return attempted;
    }

    /** The endpoint survives exceptions in callbacks and devices by logging them. Only the planned ones may come. */
    private void onReport(String what, Throwable fault) {
        world.require(
                fault instanceof InjectedFailure || hosts.stream().anyMatch(SimulatedHost::deviceIsDead),
                () -> "the endpoint logged: " + what + ": " + fault);
    }

    private void playActs() {
        for (int number = world.random.nextInt(2, 5); number > 0; number--) {
            hosts.add(new SimulatedHost(world, network, number, queuePairs));
        }
        List<Set<Long>> ringsBefore = probe();

        world.startFaults();
        while (attempted < attempts) {
            nextAttempt();
        }
        world.stopFaults();
        network.heal();
        hosts.forEach(SimulatedHost::heal);
        settle();
        // A late REQ may still lie in a QP1 ring that is polled, and would take a queue pair from the probe.
        pause(Duration.ofMillis(2 * SimulatedProgram.LONGEST_POLL_MILLIS));
        settle();

        List<Set<Long>> ringsAfter = probe();
        world.require(
                ringsAfter.equals(ringsBefore),
                () -> "DMA memory has leaked: the rings were at " + ringsBefore + ", and are now at " + ringsAfter);
        Set<SimulatedHost> open = new LinkedHashSet<>(hosts);
        hosts.forEach(host -> host.program().close(() -> open.remove(host)));
        runUntil(() -> open.isEmpty() && world.loop.isIdle(), () -> "closed endpoints still run; open are " + open);
    }

    private void nextAttempt() {
        pause(world.millis(0.1, longestGapMillis));
        SimulatedHost client = world.oneOf(hosts);
        SimulatedHost server = world.oneOf(hosts);
        if (client.isUp()) {
            client.program().application.connect(world.oneOf(server.addresses), ++attempted);
        }
        if (world.strikes(Fault.PARTITION)) {
            network.partition(client, server);
        }
        SimulatedHost victim = world.oneOf(hosts);
        if (victim.isUp()) {
            victim.suffer();
        }
    }

    /**
     * Fills every queue pair of each host in turn, which fails if one was lost. Returns where their rings were, which
     * differs if a buffer was lost.
     */
    private List<Set<Long>> probe() {
        List<Set<Long>> rings = new ArrayList<>();
        for (int i = 0; i < hosts.size(); i++) {
            SimulatedProgram client = hosts.get(i).program();
            SimulatedHost server = hosts.get((i + 1) % hosts.size());
            for (int made = 0; made < queuePairs; made++) {
                CompletableFuture<Connection> outcome =
                        client.endpoint.connect(ServiceAddress.of(server.addresses.get(made % 2), Application.PORT));
                runUntil(outcome::isDone, () -> "a connection without faults hangs");
                world.require(!outcome.isCompletedExceptionally(), () -> "without faults, connect gave " + outcome);
                world.throwIfViolated();
                world.ledger.established(outcome.join());
            }
            rings.add(client.port.ringAddresses());
            client.endpoint.connections().forEach(Connection::close);
            settle();
        }
        return rings;
    }

    private void pause(Duration length) {
        CompletableFuture<Boolean> due = new CompletableFuture<>();
        world.loop.schedule(length, () -> due.complete(true));
        runUntil(due::isDone, () -> "the clock has stopped");
    }

    private void settle() {
        runUntil(
                () -> network.isEmpty()
                        && hosts.stream()
                                .allMatch(host -> host.isUp() && host.program().isAtRest()),
                () -> "without faults, it does not settle: "
                        + hosts.stream().map(SimulatedHost::program).toList());
    }

    /** Audits after every step. */
    private void runUntil(BooleanSupplier goal, Supplier<String> otherwise) {
        long deadline = world.loop.nanoTime() + TIME_TO_SETTLE.toNanos();
        world.loop.runUntil(() -> {
            for (SimulatedHost host : hosts) {
                host.program().audit();
            }
            world.throwIfViolated();
            return goal.getAsBoolean() || world.loop.nanoTime() > deadline;
        });
        world.require(goal.getAsBoolean(), otherwise);
        world.throwIfViolated();
    }
}

package io.rocecm.testkit.sim;

import io.rocecm.api.ServiceAddress;
import io.rocecm.codec.frame.Frame;
import io.rocecm.ernic.Generation;
import io.rocecm.ernic.model.ErnicModel;
import java.net.InetAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A machine with an ERNIC. It outlives the processes that run on it. */
final class SimulatedHost {
    static final int FIRST_QPN = 2;

    /** IPv4, then IPv6. They end in the same four bytes, and so share a MAC. */
    final List<InetAddress> addresses;

    final Generation generation;
    final int lastQpn;
    /** Null if its processes keep no journal. */
    final @Nullable Disk disk;

    private final World world;
    private final Network network;
    private final String name;
    private final SimulatedProgram.Attachment attachment;
    private ErnicModel model;
    private SimulatedProgram program;
    private boolean up = true;
    private boolean deviceIsDead;

    SimulatedHost(World world, Network network, int number, int queuePairs) {
        this.world = world;
        this.network = network;
        name = "host " + number;
        addresses = List.of(
                ServiceAddress.parseHost("192.0.2." + number), ServiceAddress.parseHost("2001:db8::192.0.2." + number));
        generation = world.oneOf(List.of(Generation.values()));
        lastQpn = FIRST_QPN + queuePairs - 1;
        attachment = world.oneOf(List.of(SimulatedProgram.Attachment.values()));
        disk = world.sabotage.allowsJournals() && world.random.nextInt(3) > 0 ? new Disk(world) : null;
        model = newModel();
        program = new SimulatedProgram(world, network, this, model, attachment);
        network.add(this);
    }

    SimulatedProgram program() {
        return program;
    }

    boolean isUp() {
        return up;
    }

    boolean deviceIsDead() {
        return deviceIsDead;
    }

    void receive(Frame frame) {
        program.wire.deliver(frame);
    }

    /** Rolls the dice for each fault that can befall a running host. */
    void suffer() {
        int qpn = world.random.nextInt(FIRST_QPN, lastQpn + 1);
        ErnicModel device = model;
        if (strikes(Fault.FATAL_QUEUE_PAIR)) {
            program.port.held().stream()
                    .filter(lease -> lease.phase() == Lease.Phase.RUNNING)
                    .findFirst()
                    .ifPresent(lease -> device.failQueuePair(lease.qpn(), 1));
        } else if (strikes(Fault.STALLED_QUEUE_PAIR)) {
            device.stall(qpn, true);
            world.loop.schedule(world.millis(100, 30_000), () -> device.stall(qpn, false));
        } else if (attachment != SimulatedProgram.Attachment.SHARED_WIRE && strikes(Fault.FAILED_QP1_SEND)) {
            device.failQp1Sends(1);
        } else if (strikes(Fault.LISTENER_CLOSED)) {
            program.application.stopListeningForAWhile();
        } else if (strikes(Fault.CRASH)) {
            crash(false);
        } else if (strikes(Fault.POWER_CUT)) {
            crash(true);
        } else if (strikes(Fault.RESTART)) {
            up = false;
            program.close(() -> bootSoon(false));
        } else if (disk != null && strikes(Fault.UPGRADE)) {
            up = false;
            program.detach(() -> bootSoon(false));
        } else if (strikes(Fault.DEAD_DEVICE)) {
            up = false;
            deviceIsDead = true;
            device.die();
            world.loop.schedule(world.millis(1, 2000), () -> program.close(() -> bootSoon(true)));
        }
    }

    /** Takes back the faults that wait in the device for their moment. */
    void heal() {
        model.failQp1Sends(0);
        for (int qpn = FIRST_QPN; qpn <= lastQpn; qpn++) {
            model.stall(qpn, false);
        }
    }

    private boolean strikes(Fault fault) {
        boolean struck = world.strikes(fault);
        if (struck) {
            world.note(() -> this + " suffers " + fault);
        }
        return struck;
    }

    /** Between any two of its steps, or in the middle of a write; or in a while, if it is idle. */
    private void crash(boolean losesPower) {
        up = false;
        SimulatedProgram victim = program;
        Runnable kill = () -> {
            if (victim.kill()) {
                if (disk != null) {
                    disk.tearNextAppend(null);
                }
                bootSoon(losesPower);
            }
        };
        if (disk != null && world.random.nextBoolean()) {
            disk.tearNextAppend(kill);
        } else {
            victim.killAfter(world.random.nextInt(40), kill);
        }
        world.loop.schedule(world.millis(0.01, 3000), kill);
    }

    /** Unless the power was off, the new driver finds the device as the old one left it. */
    private void bootSoon(boolean losesPower) {
        model.unplug();
        world.loop.schedule(world.millis(1, 1000), () -> {
            world.note(() -> this + " boots");
            // Opening a driver waits for a stalled queue pair on the real clock.
            heal();
            model = losesPower ? newModel() : model;
            if (losesPower && disk != null) {
                disk.cutPower();
            }
            SimulatedProgram before = program;
            boolean recorded = disk != null && !disk.hasFailed();
            program = new SimulatedProgram(world, network, this, model, attachment);
            if (recorded) {
                program.checkAdoptionAfter(before);
            }
            up = true;
            deviceIsDead = false;
        });
    }

    private ErnicModel newModel() {
        return ErnicModel.builder(generation).queuePairs(lastQpn).build();
    }

    @Override
    public String toString() {
        return name;
    }
}

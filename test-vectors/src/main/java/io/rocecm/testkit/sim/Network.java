package io.rocecm.testkit.sim;

import io.rocecm.codec.cm.CmMessage;
import io.rocecm.codec.cm.ConnectionMessage;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.frame.Frame;
import java.net.InetAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** The wires between the hosts, and all that they do to frames. */
final class Network {
    private record Way(SimulatedHost from, SimulatedHost to) {}

    private final World world;
    private final Map<InetAddress, SimulatedHost> hosts = new HashMap<>();
    private final Map<Way, Long> cutUntil = new HashMap<>();
    private final Duration latency;
    private int inFlight;

    Network(World world) {
        this.world = world;
        latency = world.millis(0.005, 5);
    }

    void add(SimulatedHost host) {
        host.addresses.forEach(address -> hosts.put(address, host));
    }

    boolean isEmpty() {
        return inFlight == 0;
    }

    /** Cuts one direction, or both, for a while. */
    void partition(SimulatedHost a, SimulatedHost b) {
        long end = world.loop.nanoTime() + world.millis(5, 5000).toNanos();
        cutUntil.put(new Way(a, b), end);
        if (world.random.nextBoolean()) {
            cutUntil.put(new Way(b, a), end);
        }
    }

    void heal() {
        cutUntil.clear();
    }

    void send(SimulatedHost from, Frame sent) {
        SimulatedHost to = hosts.get(sent.ip().destination());
        world.require(to != null, () -> from + " sent a frame to a stranger: " + sent);
        world.count("frames", 1);
        if (to == null) {
            return;
        }
        if (cutUntil.getOrDefault(new Way(from, to), 0L) > world.loop.nanoTime() || world.strikes(Fault.LOSS)) {
            world.note(() -> from + " loses " + describe(sent));
            return;
        }
        Frame frame = world.sabotage.frame(sent);
        do {
            carry(to, frame);
        } while (world.strikes(Fault.DUPLICATION));
    }

    private void carry(SimulatedHost to, Frame frame) {
        Optional<Frame> arriving = world.strikes(Fault.CORRUPTION) ? corrupt(frame) : Optional.of(frame);
        Duration delay = latency;
        if (world.strikes(Fault.REORDERING)) {
            delay = delay.plus(world.millis(0.01, 50));
        }
        if (world.strikes(Fault.LONG_DELAY)) {
            delay = delay.plus(world.millis(50, 20_000));
        }
        inFlight++;
        world.loop.schedule(delay, () -> {
            inFlight--;
            arriving.ifPresent(whole -> {
                world.note(() -> to + " gets " + describe(whole));
                to.receive(whole);
            });
        });
    }

    /** Flips one bit. What is then no RoCE frame at all never reaches an endpoint. */
    private Optional<Frame> corrupt(Frame frame) {
        byte[] bytes = frame.toBytes();
        bytes[world.random.nextInt(bytes.length)] ^= (byte) (1 << world.random.nextInt(Byte.SIZE));
        return Frame.decodeEthernet(bytes).toOptional();
    }

    private static String describe(Frame frame) {
        CmMessage message = frame.mad().toOptional().map(Mad::message).orElse(null);
        String what = message == null
                ? frame.opcode() + " for QP " + frame.bth().destinationQp()
                : message.type().toString();
        if (message instanceof ConnectionMessage ids) {
            what += String.format(" %08x>%08x", ids.localCommId(), ids.remoteCommId());
        } else if (message instanceof Req req) {
            what += String.format(" %08x of QP %s", req.localCommId(), req.localQpn());
        }
        return what + (frame.hasValidIcrc() ? "" : ", corrupted");
    }
}

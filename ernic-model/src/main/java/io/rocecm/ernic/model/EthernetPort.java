package io.rocecm.ernic.model;

import io.rocecm.api.MacAddress;
import io.rocecm.api.internal.AddressText;
import io.rocecm.codec.DecodeError;
import io.rocecm.codec.frame.Ethernet;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.Ipv4;
import io.rocecm.codec.frame.Ipv6;
import io.rocecm.codec.frame.Opcode;
import io.rocecm.ernic.map.Field;
import io.rocecm.ernic.map.Registers;
import io.rocecm.ernic.map.Syndrome;
import io.rocecm.transport.Transport;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Applies the hardware's drop rules, and hands each frame that passes to its queue pair's engine. */
final class EthernetPort implements Transport.Receiver {
    private static final int IPV4_FLAGS_BYTE = 6;
    private static final int DONT_FRAGMENT_ALONE = 0x40;

    final Qp1Engine qp1;

    private final Chip chip;
    final DataEngine data;
    private final SortedMap<String, Long> drops = new TreeMap<>();
    private @Nullable Transport wire;
    private boolean alone;
    /** The frame that is being handled, for the error buffer. */
    private @Nullable Frame arrived;

    EthernetPort(Chip chip) {
        this.chip = chip;
        qp1 = new Qp1Engine(chip, this);
        data = new DataEngine(chip, this);
    }

    Engine engine(int qpn) {
        return qpn == 1 ? qp1 : data;
    }

    /** A port that is not {@code alone} on its wire leaves starting and binding to the host. */
    void plugInto(Transport newWire, boolean isAlone) {
        if (wire != null) {
            throw new IllegalStateException("the model is plugged in already");
        }
        wire = newWire;
        alone = isAlone;
        if (alone) {
            newWire.loop().runOrExecute(() -> newWire.start(this));
            followAddresses();
        }
    }

    @Nullable
    Transport unplug() {
        Transport old = wire;
        wire = null;
        return old;
    }

    /** A wire delivers only to addresses that are bound. */
    void followAddresses() {
        Transport current = wire;
        if (current == null || !alone || !chip.registers.isSet(Field.DEVICE_ENABLE)) {
            return;
        }
        for (InetAddress address : List.of(chip.registers.ownAddress(false), chip.registers.ownAddress(true))) {
            if (!address.isAnyLocalAddress()) {
                current.loop().runOrExecute(() -> bind(current, address));
            }
        }
    }

    private void bind(Transport current, InetAddress address) {
        try {
            current.bind(address);
        } catch (IOException e) {
            synchronized (chip) {
                chip.mistake("the wire does not take " + AddressText.format(address) + ": " + e.getMessage());
            }
        }
    }

    /** Runs a task on the wire's loop, where timers may be set. Without a wire nothing moves. */
    void onWire(Runnable task) {
        if (wire != null) {
            wire.loop().runOrExecute(locked(task));
        }
    }

    /** On the wire's loop, as is the cancelling that it returns. */
    Runnable schedule(Duration delay, Runnable task) {
        return wire == null ? () -> {} : wire.loop().schedule(delay, locked(task))::cancel;
    }

    private Runnable locked(Runnable task) {
        return () -> {
            synchronized (chip) {
                task.run();
            }
        };
    }

    void send(Frame frame) {
        note(frame, Field.LAST_OUT_OPCODE, Field.LAST_OUT_QPN, Field.LAST_OUT_PSN);
        Transport current = wire;
        if (current != null) {
            current.loop().runOrExecute(() -> current.send(frame));
        }
    }

    @Override
    public void received(Frame frame) {
        synchronized (chip) {
            arrived = frame;
            chip.count(Field.ALL_IN);
            String fault = faultOfFrame(frame);
            if (fault == null) {
                fault = faultOfQueuePair(frame);
            }
            if (fault != null) {
                drop(fault);
                return;
            }
            note(frame, Field.LAST_IN_OPCODE, Field.LAST_IN_QPN, Field.LAST_IN_PSN);
            int qpn = frame.bth().destinationQp();
            engine(qpn).received(chip.registers.at(qpn), frame);
        }
    }

    @Override
    public void undecodable(DecodeError error) {
        synchronized (chip) {
            arrived = null;
            chip.count(Field.ALL_IN);
            drop(error.reason() == DecodeError.Reason.BAD_ICRC ? "bad-icrc" : "malformed");
        }
    }

    void drop(String reason) {
        drops.merge(reason, 1L, Long::sum);
        chip.count(Field.DROPPED_IN);
        chip.raise(Field.BAD_PACKET_INTERRUPT);
        Syndrome syndrome = ErrorBuffer.ofDrop(reason);
        boolean beyond = arrived != null && arrived.bth().destinationQp() > chip.highestQpn();
        logError(syndrome == Syndrome.QUEUE_PAIR_DISABLED && beyond ? Syndrome.QPN_OUT_OF_RANGE : syndrome);
    }

    void logError(@Nullable Syndrome syndrome) {
        if (syndrome != null) {
            ErrorBuffer.add(chip, syndrome, arrived);
        }
    }

    SortedMap<String, Long> drops() {
        return Collections.unmodifiableSortedMap(new TreeMap<>(drops));
    }

    private @Nullable String faultOfFrame(Frame frame) {
        Optional<Ethernet> link = frame.ethernet();
        if (chip.dead || !chip.registers.isSet(Field.DEVICE_ENABLE)) {
            return "device-disabled";
        }
        if (link.isPresent() && !new MacAddress(link.get().destination().toLong()).equals(chip.registers.ownMac())) {
            return "wrong-mac";
        }
        if (!frame.ip().destination().equals(chip.registers.ownAddress(frame.ip() instanceof Ipv6))) {
            return "wrong-address";
        }
        if (frame.ip() instanceof Ipv4 header) {
            if (header.headerLength() * Integer.BYTES != Ipv4.SIZE) {
                return "ip-options";
            }
            if (header.toBytes()[IPV4_FLAGS_BYTE] != DONT_FRAGMENT_ALONE) {
                return "ip-flags";
            }
        }
        if (!frame.hasValidIpChecksum()) {
            return "bad-ip-checksum";
        }
        return frame.hasValidIcrc() ? null : "bad-icrc";
    }

    private @Nullable String faultOfQueuePair(Frame frame) {
        int qpn = frame.bth().destinationQp();
        if (!chip.isRunning(qpn)) {
            return "queue-pair-disabled";
        }
        if (frame.opcode().transport() != (qpn == 1 ? Opcode.Transport.UD : Opcode.Transport.RC)) {
            return "wrong-transport";
        }
        // That QP1 takes any sender is inferred.
        if (qpn == 1) {
            return null;
        }
        Registers queuePair = chip.registers.at(qpn);
        Optional<Ethernet> link = frame.ethernet();
        if (link.isPresent() && !new MacAddress(link.get().source().toLong()).equals(queuePair.peerMac())) {
            return "wrong-peer-mac";
        }
        return frame.ip().source().equals(queuePair.peerAddress()) ? null : "wrong-peer-address";
    }

    private void note(Frame frame, Field opcode, Field qpn, Field psn) {
        chip.registers
                .with(opcode, frame.bth().opcode())
                .and(qpn, frame.bth().destinationQp() & 0xFF)
                .and(psn, frame.bth().psn() & 0xFFFF)
                .write();
    }
}

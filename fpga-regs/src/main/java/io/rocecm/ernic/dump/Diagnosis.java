package io.rocecm.ernic.dump;

import static io.rocecm.ernic.RegisterDump.Severity.ERROR;
import static io.rocecm.ernic.RegisterDump.Severity.NOTE;
import static io.rocecm.ernic.RegisterDump.Severity.WARNING;

import io.rocecm.api.MacAddress;
import io.rocecm.ernic.DmaMemory;
import io.rocecm.ernic.RegisterDump.Finding;
import io.rocecm.ernic.RegisterDump.Severity;
import io.rocecm.ernic.device.DmaAllocator;
import io.rocecm.ernic.device.Omissions;
import io.rocecm.ernic.map.FatalQueue;
import io.rocecm.ernic.map.Field;
import io.rocecm.ernic.map.Register;
import io.rocecm.ernic.map.Registers;
import io.rocecm.ernic.map.RingIndex;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds what is wrong in a snapshot. It concludes nothing from a register that the snapshot lacks. */
public final class Diagnosis {
    /** The smallest build has 8 queue pairs. */
    private static final int FEWEST_QPN_BITS = 3;

    private static final String SENDS_PENDING = "sends-pending";
    private static final String RECEIVES_PENDING = "receives-pending";

    private final Snapshot now;
    private final @Nullable Snapshot earlier;
    private final @Nullable DmaMemory memory;
    private final Registers device;
    private final List<Finding> findings = new ArrayList<>();

    Diagnosis(Snapshot now, @Nullable Snapshot earlier, @Nullable DmaMemory memory) {
        this.now = now;
        this.earlier = earlier;
        this.memory = memory;
        device = now.registers;
        now.unreadable.forEach(line -> add(device, WARNING, "unreadable-line", line));
        if (device.isDead()) {
            add(device, ERROR, "dead-device", Registers.DEAD);
        } else {
            examineDevice();
            examineErrorQueues();
            examineSilence();
        }
    }

    public static boolean needsSecondLook(Finding finding) {
        return finding.code().equals(SENDS_PENDING) || finding.code().equals(RECEIVES_PENDING);
    }

    List<Finding> findings() {
        return findings.stream().sorted(Comparator.comparing(Finding::severity)).toList();
    }

    private void examineDevice() {
        if (isZero(device, Field.DEVICE_ENABLE)) {
            add(
                    device,
                    WARNING,
                    "device-disabled",
                    "XRNICCONF's enable bit is clear, so nothing is sent or received;"
                            + " if the device was brought up, the generation or the window's start is wrong");
        }
        if (device.isSet(Field.SOFTWARE_OVERRIDE)) {
            add(device, WARNING, "override-on", "software override is on, as after a teardown that did not finish");
        }
        if (device.isSet(Field.RETRIES_NOT_FATAL)) {
            add(device, WARNING, "retries-not-fatal", Omissions.RETRIES_NOT_FATAL);
        }
        if (device.isSet(Field.DROPPED_IN)) {
            add(
                    device,
                    WARNING,
                    "dropped-packets",
                    device.get(Field.DROPPED_IN) + " incoming packets were dropped"
                            + " (INALLDRPPKTCNT): look for a bad ICRC, a wrong MAC or IP address at either end, IPv4 flags"
                            + " other than DF, or a disabled queue pair");
        }
        if (device.isSet(Field.INVALID_IN)) {
            add(device, WARNING, "invalid-packets", device.get(Field.INVALID_IN) + " incoming packets were invalid");
        }
        if (device.isSet(Field.DUPLICATES_IN)) {
            add(
                    device,
                    NOTE,
                    "duplicate-packets",
                    device.get(Field.DUPLICATES_IN) + " incoming packets were"
                            + " duplicates: our ACKs get lost, or LSTRQREQ is ahead of the peer's PSN");
        }
        for (Register counter : List.of(Register.NAKS_IN, Register.NAKS_OUT, Register.RETRY_COUNT)) {
            if (now.has(counter, 0) && device.read(counter) != 0) {
                add(
                        device,
                        NOTE,
                        "retransmissions",
                        "%s is 0x%x: packets get lost, or the two ends' PSNs differ"
                                .formatted(counter, device.read(counter)));
            }
        }
        if (device.isSet(Field.BAD_WQE_INTERRUPT)) {
            add(device, ERROR, "bad-work-request", "a send ring held an opcode that the device does not know (INTSTS)");
        }
    }

    private void examineErrorQueues() {
        if (device.isSet(Field.ERROR_BUFFER_INDEX) || device.isSet(Field.BAD_PACKET_INTERRUPT)) {
            add(
                    device,
                    WARNING,
                    "bad-packets",
                    "incoming packets failed validation (" + sign(Field.ERROR_BUFFER_INDEX, "INTSTS bit 0") + ")"
                            + ErrorQueues.describeBadPackets(device, memory));
        }
        if (device.isSet(Field.FATAL_QUEUE_INDEX) || device.isSet(Field.FATAL_INTERRUPT)) {
            add(
                    device,
                    WARNING,
                    "fatal-queue-entries",
                    "queue pairs have become fatal (" + sign(Field.FATAL_QUEUE_INDEX, "INTSTS bit 7") + ")"
                            + ErrorQueues.describeFatal(device, memory));
        }
    }

    private String sign(Field index, String otherwise) {
        return device.isSet(index) ? index.register() + " is " + device.get(index) : otherwise;
    }

    private void examineSilence() {
        boolean sent = device.read(Register.PACKETS_OUT) != 0 || device.isSet(Field.MADS_OUT);
        boolean known = now.has(0, Field.ALL_IN) || now.has(0, Field.SENDS_IN, Field.ACKS_IN);
        if (sent
                && known
                && Stream.of(Register.INALLDRPPKTCNT, Register.PACKETS_IN, Register.INAMPKTCNT)
                        .allMatch(counter -> device.read(counter) == 0)) {
            add(
                    device,
                    WARNING,
                    "nothing-received",
                    "requests have gone out, and no packet has come in: check the link, the peer's MAC and address,"
                            + " that the peer knows our MAC, and that the shell steers RoCE packets to the ERNIC");
        }
    }

    /** One board's dump fits only a QP field that is as wide as its build needs, with the PSN right above it. */
    void rereadLastPackets(int lastQpn) {
        int bits = Integer.SIZE - Integer.numberOfLeadingZeros(lastQpn - 1);
        for (Register last : List.of(Register.LSTINPKT, Register.LSTOUTPKT)) {
            int aboveOpcode = device.read(last) >>> Byte.SIZE;
            if (aboveOpcode != 0 && bits >= FEWEST_QPN_BITS && bits < Byte.SIZE && !device.isDead()) {
                add(
                        device,
                        NOTE,
                        "last-packet",
                        "%s may also mean QP %s and PSN 0x%x, if the build has %s queue pairs (inferred)"
                                .formatted(last, aboveOpcode & ((1 << bits) - 1), aboveOpcode >>> bits, 1 << bits));
            }
        }
    }

    void examine(int qpn) {
        Registers queuePair = device.at(qpn);
        if (queuePair.isSet(Field.FATAL)) {
            // Hardware may keep the bit until the queue pair is next enabled.
            boolean past = isZero(queuePair, Field.ENABLE);
            add(
                    queuePair,
                    past ? NOTE : ERROR,
                    "fatal-queue-pair",
                    (past ? "was" : "is") + " fatal" + cause(queuePair));
        }
        if (isZero(queuePair, Field.ENABLE)) {
            return;
        }
        if (queuePair.isSet(Field.RQ_OVERFLOW)) {
            add(queuePair, WARNING, "receive-overflow", "has overflowed its receive ring: RQCI is written too late");
        }
        if (queuePair.isSet(Field.CQ_FULL)) {
            add(queuePair, WARNING, "completions-full", "has a full completion ring");
        }
        if (queuePair.isSet(Field.RETRIED)) {
            add(queuePair, NOTE, "retransmissions", "has had to resend" + nak(queuePair));
        }
        examineRings(queuePair);
        if (queuePair.isSet(Field.ENABLE)) {
            examineSetUp(queuePair);
            if (qpn != 1) {
                examinePeer(queuePair);
            }
        }
    }

    private void examineRings(Registers queuePair) {
        int sends = pending(queuePair, Field.SQ_PRODUCER, Field.CQ_HEAD, Field.SQ_DEPTH);
        if (sends > 0) {
            String what = "has %s sends that are not complete (SQPI %s, CQHEAD %s)"
                    .formatted(sends, queuePair.get(Field.SQ_PRODUCER), queuePair.get(Field.CQ_HEAD));
            String hint = "";
            if (now.has(queuePair.index(), Field.SQ_CURRENT) && queuePair.index() != 1) {
                hint = queuePair.get(Field.SQ_CURRENT) == queuePair.get(Field.CQ_HEAD)
                        ? "; the device has fetched none of them, so check SQBA and the DMA path"
                        : "; the device has fetched some and has no ACK, so check the peer's QPN, addresses and PSN";
            }
            addRing(queuePair, Field.CQ_HEAD, SENDS_PENDING, "sends-stuck", what, hint);
        }
        int receives = pending(queuePair, Field.RQ_PRODUCER, Field.RQ_CONSUMER, Field.RQ_DEPTH);
        if (receives > 0 && queuePair.index() != 1) {
            String what = "has %s received messages that software has not taken (STATRQPIDB %s, RQCI %s)"
                    .formatted(receives, queuePair.get(Field.RQ_PRODUCER), queuePair.get(Field.RQ_CONSUMER));
            addRing(queuePair, Field.RQ_CONSUMER, RECEIVES_PENDING, "receives-stuck", what, "");
        }
    }

    private void addRing(Registers queuePair, Field consumer, String pending, String stuck, String what, String hint) {
        if (earlier == null) {
            add(queuePair, WARNING, pending, what + ", and is stuck if traffic had stopped" + hint);
        } else if (isStuck(earlier.registers.at(queuePair.index()), queuePair, consumer)) {
            add(queuePair, ERROR, stuck, what + ", and did not move between two looks" + hint);
        }
    }

    private static boolean isStuck(Registers before, Registers after, Field consumer) {
        boolean sends = consumer == Field.CQ_HEAD;
        // On a busy ring the index can come round to the same value; the PSN moves on.
        Field psn = sends ? Field.RESPONSE_PSN : Field.LAST_PSN;
        return before.get(consumer) == after.get(consumer)
                && before.get(psn) == after.get(psn)
                && before.get(sends ? Field.SQ_PRODUCER : Field.RQ_PRODUCER) != before.get(consumer);
    }

    private int pending(Registers queuePair, Field producer, Field consumer, Field depthField) {
        if (!now.has(queuePair.index(), producer, consumer)) {
            return 0;
        }
        int depth = queuePair.get(depthField);
        for (Field index : List.of(producer, consumer)) {
            if (depth > 0 && queuePair.get(index) > depth) {
                add(
                        queuePair,
                        ERROR,
                        "index-past-depth",
                        "has %s at %s in a ring of %s: indices run from 1 to the depth"
                                .formatted(index.register(), queuePair.get(index), depth));
                return 0;
            }
        }
        return RingIndex.pending(queuePair.get(producer), queuePair.get(consumer), depth);
    }

    private void examineSetUp(Registers queuePair) {
        int highest = device.get(device.highestQpField());
        if (highest > 0 && queuePair.index() > highest) {
            misconfigured(queuePair, "is above the highest queue pair that the device has enabled, " + highest);
        }
        if (queuePair.isSet(Field.UNDER_RECOVERY)) {
            add(queuePair, WARNING, "under-recovery", "is enabled but still marked as under recovery");
        }
        if (queuePair.get(Field.MTU) > 4) {
            misconfigured(
                    queuePair,
                    "has the MTU code " + queuePair.get(Field.MTU) + ", but codes run from 0 to 4,"
                            + " one less than in a CM message");
        }
        if (isZero(queuePair, Field.SQ_DEPTH) || isZero(queuePair, Field.RQ_DEPTH)) {
            add(queuePair, WARNING, "no-rings", "has a ring of depth 0: whoever moves its data has not set it up");
        }
        if (queuePair.read(Register.RQBA) % DmaAllocator.ALIGNMENT != 0) {
            misconfigured(queuePair, "has an RQBA that is not a multiple of 256");
        }
        if ((queuePair.read(Register.SQBA) | queuePair.read(Register.CQBA)) % 32 != 0) {
            misconfigured(queuePair, "has an SQBA or CQBA that is not a multiple of 32");
        }
    }

    private void examinePeer(Registers queuePair) {
        if (isZero(queuePair, Field.PEER_QPN)) {
            misconfigured(queuePair, "is enabled without the peer's QPN");
        }
        if (now.has(Register.IPDESADDR1, queuePair.index())
                && queuePair.peerAddress().isAnyLocalAddress()) {
            misconfigured(queuePair, "is enabled without the peer's IP address");
        }
        if (now.has(Register.MACDESADDLSB, queuePair.index())
                && now.has(Register.MACDESADDMSB, queuePair.index())
                && queuePair.peerMac().equals(MacAddress.ZERO)) {
            misconfigured(queuePair, "is enabled without the peer's MAC");
        }
        if (now.has(queuePair.index(), Field.ACK_TIMEOUT) && queuePair.read(Register.TIMEOUTCONF) == 0) {
            add(queuePair, WARNING, "no-retries", "has TIMEOUTCONF 0, so it does not recover from a lost packet");
        }
    }

    private String cause(Registers queuePair) {
        Optional<Integer> entry = ErrorQueues.fatalEntry(queuePair, memory);
        if (entry.isPresent()) {
            return " (" + FatalQueue.describe(entry.get()) + ")" + nak(queuePair);
        }
        long base = device.readAddress(Register.IPKTERRQBA);
        String where = "; its code is in DMA memory, in the fatal-error queue at 0x%x".formatted(base);
        return nak(queuePair) + (base == 0 ? "" : where);
    }

    /** It is inferred that the field holds the syndrome as the AETH has it. */
    private static String nak(Registers queuePair) {
        int syndrome = queuePair.get(Field.NAK_SYNDROME);
        String meaning = switch (syndrome) {
            case 0x60 -> " (PSN out of sequence)";
            case 0x61 -> " (invalid request)";
            case 0x62 -> " (remote access error)";
            case 0x63 -> " (remote operation error)";
            default -> syndrome >> 5 == 1 ? " (receiver not ready)" : "";
        };
        return syndrome == 0 ? "" : ", with NAK syndrome 0x%02x%s".formatted(syndrome, meaning);
    }

    private boolean isZero(Registers registers, Field field) {
        return now.has(registers.index(), field) && !registers.isSet(field);
    }

    private void misconfigured(Registers queuePair, String what) {
        add(queuePair, ERROR, "bad-configuration", what);
    }

    private void add(Registers about, Severity severity, String code, String what) {
        int qpn = about.index();
        findings.add(
                qpn == 0
                        ? new Finding(code, severity, OptionalInt.empty(), what)
                        : new Finding(code, severity, OptionalInt.of(qpn), "queue pair " + qpn + " " + what));
    }
}

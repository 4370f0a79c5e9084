package io.rocecm.ernic.dump;

import io.rocecm.api.internal.AddressText;
import io.rocecm.ernic.DmaMemory;
import io.rocecm.ernic.Generation;
import io.rocecm.ernic.RegisterDump.Entry;
import io.rocecm.ernic.RegisterDump.Finding;
import io.rocecm.ernic.RegisterDump.Section;
import io.rocecm.ernic.map.Field;
import io.rocecm.ernic.map.Register;
import io.rocecm.ernic.map.Register.Block;
import io.rocecm.ernic.map.RegisterMap;
import io.rocecm.ernic.map.Registers;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** A snapshot by register and field, and what is wrong with it. */
public record Report(List<Section> sections, List<Finding> findings) {
    /** An {@code earlier} look at the same device tells stuck from busy. */
    public static Report of(
            Snapshot now, @Nullable Snapshot earlier, @Nullable DmaMemory memory, int firstQpn, int lastQpn) {
        RegisterMap map = now.map;
        List<Section> sections = new ArrayList<>();
        List<Entry> globals = new ArrayList<>(entries(now, Block.GLOBAL, 0));
        for (int word = 0; word <= map.generation().maxQpn() / Integer.SIZE; word++) {
            globals.addAll(entries(now, Block.BITMAP, word).stream()
                    .filter(Report::isUsed)
                    .toList());
        }
        sections.add(new Section("ERNIC " + map.generation() + ownAddresses(now), List.copyOf(globals)));
        Diagnosis diagnosis = new Diagnosis(now, earlier, memory);
        if (now.registers.isDead()) {
            return new Report(sections, diagnosis.findings());
        }
        diagnosis.rereadLastPackets(lastQpn);
        for (int qpn : now.indices(Register.QPCONF, firstQpn, lastQpn)) {
            List<Entry> entries = entries(now, Block.QUEUE_PAIR, qpn);
            if (entries.stream().anyMatch(Report::isUsed)) {
                sections.add(new Section(title(now, qpn), entries));
                diagnosis.examine(qpn);
            }
        }
        for (int region : now.indices(Register.MR_PD, 0, map.regions() - 1)) {
            List<Entry> entries = entries(now, Block.REGION, region);
            if (entries.stream().anyMatch(Report::isUsed)) {
                sections.add(new Section("memory region " + region, entries));
            }
        }
        return new Report(sections, diagnosis.findings());
    }

    private static boolean isUsed(Entry entry) {
        // A queue pair that was never used says that it is empty.
        int idle = entry.register().equals(Register.STATQP.name())
                ? Field.SQ_EMPTY.mask(Generation.V3) | Field.OUTSTANDING_EMPTY.mask(Generation.V3)
                : 0;
        return (entry.value() & ~idle) != 0;
    }

    private static List<Entry> entries(Snapshot now, Block block, int index) {
        RegisterMap map = now.map;
        return Arrays.stream(Register.values())
                .filter(register -> register.block() == block && now.has(register, index))
                .map(register -> {
                    int value = now.registers.at(index).read(register);
                    return new Entry(
                            block == Block.QUEUE_PAIR ? OptionalInt.of(index) : OptionalInt.empty(),
                            block == Block.REGION ? OptionalInt.of(index) : OptionalInt.empty(),
                            register.name(),
                            map.offset(register, index),
                            value,
                            Field.decode(map.generation(), register, value));
                })
                .toList();
    }

    private static String ownAddresses(Snapshot now) {
        StringBuilder text = new StringBuilder();
        if (now.has(Register.MACXADDLSB, 0) && now.has(Register.MACXADDMSB, 0)) {
            text.append(", ").append(now.registers.ownMac());
        }
        for (boolean ipv6 : new boolean[] {false, true}) {
            if (!now.registers.ownAddress(ipv6).isAnyLocalAddress()) {
                text.append(", ").append(AddressText.format(now.registers.ownAddress(ipv6)));
            }
        }
        return text.toString();
    }

    private static String title(Snapshot now, int qpn) {
        Registers queuePair = now.registers.at(qpn);
        String title = "queue pair " + qpn;
        if (now.has(qpn, Field.ENABLE)) {
            title += queuePair.isSet(Field.ENABLE) ? ", enabled" : ", disabled";
        }
        if (queuePair.isSet(Field.PEER_QPN) && now.has(qpn, Field.IPV6) && now.has(Register.IPDESADDR1, qpn)) {
            title += ", to QPN %s at %s"
                    .formatted(queuePair.get(Field.PEER_QPN), AddressText.format(queuePair.peerAddress()));
        }
        boolean macKnown = now.has(Register.MACDESADDLSB, qpn) && now.has(Register.MACDESADDMSB, qpn);
        return qpn != 1 && macKnown ? title + " via " + queuePair.peerMac() : title;
    }
}

package io.rocecm.capture.decode;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How two packets differ, field by field over all their layers.
 *
 * @param differences in wire order; empty if the packets are the same
 */
public record Comparison(List<Entry> differences) {

    /**
     * One difference.
     *
     * @param field the field's name, or empty if one packet lacks the whole layer
     * @param left empty if that packet lacks the field or layer, or has zeros in reserved bits
     * @param harmless why a receiver does not mind the difference; empty if it may matter
     */
    public record Entry(
            String layer,
            String field,
            Optional<DecodedField> left,
            Optional<DecodedField> right,
            Optional<String> harmless) {
        /** The left side for people. */
        public String leftText() {
            return text(left);
        }

        /** The right side for people. */
        public String rightText() {
            return text(right);
        }

        private String text(Optional<DecodedField> side) {
            return side.map(DecodedField::text).orElse(field.startsWith(Layers.RESERVED_PREFIX) ? "0" : "absent");
        }
    }

    public Comparison {
        differences = List.copyOf(differences);
    }

    /** Compares two packets, which may come from different captures. IPv4 and IPv6 are compared as one layer, {@code IP}. */
    public static Comparison of(DecodedFrame left, DecodedFrame right) {
        Map<String, DecodedLayer> lefts = byName(left);
        Map<String, DecodedLayer> rights = byName(right);
        Tolerances tolerances = new Tolerances(left.packet(), right.packet());
        // Once unpacked, a request's private data is compared part by part.
        boolean unpacked = lefts.containsKey(PrivateData.IP_CM) && rights.containsKey(PrivateData.IP_CM);
        List<Entry> entries = new ArrayList<>();
        for (String name : merge(lefts.keySet(), rights.keySet())) {
            DecodedLayer a = lefts.get(name);
            DecodedLayer b = rights.get(name);
            if (a == null || b == null) {
                entries.add(new Entry(name, "", presence(a), presence(b), tolerances.ofLayer(name, a == null)));
                continue;
            }
            for (String field : merge(fieldNames(a), fieldNames(b))) {
                if (!(unpacked && field.equals(PrivateData.FIELD) && !name.equals(PrivateData.IP_CM))) {
                    compare(name, field, a.field(field), b.field(field), tolerances)
                            .ifPresent(entries::add);
                }
            }
        }
        return new Comparison(entries);
    }

    /** How many differences are not known to be harmless. */
    public long significant() {
        return differences.stream().filter(entry -> entry.harmless().isEmpty()).count();
    }

    private static Optional<Entry> compare(
            String layer, String field, Optional<DecodedField> a, Optional<DecodedField> b, Tolerances tolerances) {
        Object left = a.map(DecodedField::value).orElse(null);
        Object right = b.map(DecodedField::value).orElse(null);
        return Objects.equals(left, right)
                ? Optional.empty()
                : Optional.of(new Entry(layer, field, a, b, tolerances.ofField(layer, field, left, right)));
    }

    private static Optional<DecodedField> presence(@Nullable DecodedLayer layer) {
        return layer == null ? Optional.empty() : Optional.of(new DecodedField("", true, "present"));
    }

    private static Map<String, DecodedLayer> byName(DecodedFrame frame) {
        Map<String, DecodedLayer> layers = new LinkedHashMap<>();
        frame.layers().forEach(layer -> layers.put(layer.name().startsWith("IPv") ? "IP" : layer.name(), layer));
        return layers;
    }

    private static List<String> fieldNames(DecodedLayer layer) {
        return layer.fields().stream().map(DecodedField::name).toList();
    }

    /** The names of both sides, each side's in its own order. */
    private static List<String> merge(Collection<String> left, Collection<String> right) {
        List<String> merged = new ArrayList<>(left);
        int next = 0;
        for (String name : right) {
            if (!merged.contains(name)) {
                merged.add(next, name);
            }
            next = merged.indexOf(name) + 1;
        }
        return merged;
    }
}

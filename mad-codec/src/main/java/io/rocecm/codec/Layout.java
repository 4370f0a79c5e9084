package io.rocecm.codec;

import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;

/** The fields of one fixed-size header or message, in wire order. Immutable. */
public final class Layout {
    private final String name;
    private final int size;
    private final List<Field> fields;
    private final List<Field> reserved = new ArrayList<>();

    private Layout(String name, int size, List<Field> fields) {
        this.name = name;
        this.size = size;
        this.fields =
                fields.stream().sorted(Comparator.comparingInt(Field::position)).toList();
        int next = 0;
        for (Field field : this.fields) {
            reserve(next, field.position());
            next = field.position() + field.width();
        }
        reserve(next, size * 8);
    }

    /** Starts a big-endian layout of {@code size} bytes. */
    public static Builder builder(String name, int size) {
        return builder(name, size, ByteOrder.BIG_ENDIAN);
    }

    /** Starts a layout of {@code size} bytes whose numbers have the given byte order. */
    public static Builder builder(String name, int size, ByteOrder order) {
        return new Builder(name, size, order);
    }

    /** The layer's name, such as {@code BTH} or {@code REQ}. */
    public String name() {
        return name;
    }

    /** Bytes on the wire. */
    public int size() {
        return size;
    }

    /** The named fields. */
    public List<Field> fields() {
        return fields;
    }

    /** The bits that no named field covers, as fields called {@code reserved@BYTE.BIT}. */
    public List<Field> reserved() {
        return List.copyOf(reserved);
    }

    /** The named and the reserved fields together, which cover every bit once. */
    public List<Field> allFields() {
        List<Field> all = new ArrayList<>(fields);
        all.addAll(reserved);
        all.sort(Comparator.comparingInt(Field::position));
        return List.copyOf(all);
    }

    /** Finds a field, named or reserved: {@code startingPsn}, {@code primaryPath.hopLimit}, {@code reserved@4.0}. */
    public Optional<Field> field(String fieldName) {
        return allFields().stream()
                .filter(field -> field.name().equals(fieldName))
                .findFirst();
    }

    /** Hands {@code view} a copy of the header that starts at {@code offset}, unless {@code bytes} ends too soon. */
    public <T> Decoded<T> decode(byte[] bytes, int offset, Function<byte[], T> view) {
        Objects.checkFromToIndex(offset, bytes.length, bytes.length);
        if (bytes.length - offset < size) {
            return new Decoded.Failure<>(truncated(offset, bytes.length - offset));
        }
        return new Decoded.Ok<>(view.apply(Arrays.copyOfRange(bytes, offset, offset + size)));
    }

    /** The error for a header at {@code headerOffset} of which only {@code available} bytes are there. */
    public DecodeError truncated(int headerOffset, int available) {
        for (Field field : fields) {
            if (field.offset() + field.length() > available) {
                return DecodeError.at(DecodeError.Reason.TRUNCATED, field, headerOffset, available);
            }
        }
        return new DecodeError(DecodeError.Reason.TRUNCATED, name, "reserved", headerOffset + available, available);
    }

    @Override
    public String toString() {
        return name;
    }

    void requireOwn(Field field) {
        if (!field.layer().equals(name)) {
            throw new IllegalArgumentException(field + " is not a field of " + name);
        }
    }

    private void reserve(int from, int to) {
        if (from > to) {
            throw new IllegalArgumentException(name + " has fields that overlap or overrun it at bit " + to);
        }
        if (from < to) {
            Format format = to - from <= Long.SIZE ? Format.HEX : Format.BYTES;
            String fieldName = "reserved@" + from / 8 + "." + from % 8;
            reserved.add(new Field(name, fieldName, from, to - from, ByteOrder.BIG_ENDIAN, format));
        }
    }

    /** Collects the fields of a layout as they are declared. */
    public static final class Builder {
        private final String name;
        private final int size;
        private final ByteOrder order;
        private final List<Field> fields = new ArrayList<>();

        private Builder(String name, int size, ByteOrder order) {
            this.name = name;
            this.size = size;
            this.order = order;
        }

        /**
         * Declares {@code width} bits that start in byte {@code offset}, {@code bit} bits from its most significant.
         */
        public Field bits(String fieldName, int offset, int bit, int width, Format format) {
            Field field = new Field(name, fieldName, offset * 8 + bit, width, order, format);
            fields.add(field);
            return field;
        }

        /** Declares {@code length} opaque bytes. */
        public Field bytes(String fieldName, int offset, int length) {
            return bits(fieldName, offset, 0, length * 8, Format.BYTES);
        }

        /** Declares each field of {@code part} as {@code prefix.name}, and returns a field that spans them all. */
        public Field include(String prefix, int offset, Layout part) {
            for (Field field : part.fields) {
                String fieldName = prefix + "." + field.name();
                fields.add(new Field(
                        name, fieldName, offset * 8 + field.position(), field.width(), field.order(), field.format()));
            }
            return new Field(name, prefix, offset * 8, part.size * 8, order, Format.BYTES);
        }

        /** Finishes the layout, refusing fields that overlap or overrun it. */
        public Layout build() {
            return new Layout(name, size, fields);
        }
    }
}

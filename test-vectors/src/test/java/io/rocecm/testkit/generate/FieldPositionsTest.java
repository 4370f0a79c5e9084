package io.rocecm.testkit.generate;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.codec.AbstractBuilder;
import io.rocecm.codec.Field;
import io.rocecm.codec.View;
import io.rocecm.codec.cm.IpCmHeader;
import io.rocecm.codec.cm.MadHeader;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.frame.Aeth;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Deth;
import io.rocecm.codec.frame.Ethernet;
import io.rocecm.codec.frame.Grh;
import io.rocecm.codec.frame.Ipv4;
import io.rocecm.codec.frame.Ipv6;
import io.rocecm.codec.frame.Lrh;
import io.rocecm.codec.frame.Reth;
import io.rocecm.codec.frame.Udp;
import io.rocecm.codec.frame.Vlan;
import io.rocecm.codec.nvme.NvmeAccept;
import io.rocecm.codec.nvme.NvmeReject;
import io.rocecm.codec.nvme.NvmeRequest;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** Holds the codec against field-positions.txt, with bit arithmetic that shares nothing with the codec's. */
class FieldPositionsTest {
    private record Place(int firstBit, int width, boolean littleEndian) {
        BigInteger read(byte[] bytes) {
            BigInteger value = BigInteger.ZERO;
            for (int bit = 0; bit < width; bit++) {
                value = (bytes[at(bit) / 8] & (0x80 >> at(bit) % 8)) != 0 ? value.setBit(bit) : value;
            }
            return value;
        }

        byte[] inverted(byte[] bytes) {
            byte[] changed = bytes.clone();
            IntStream.range(0, width).forEach(bit -> changed[at(bit) / 8] ^= (byte) (0x80 >> at(bit) % 8));
            return changed;
        }

        /** Where the value's bit of this weight lies. */
        private int at(int bit) {
            return littleEndian ? firstBit + bit / 8 * 8 + 7 - bit % 8 : firstBit + width - 1 - bit;
        }
    }

    private static final Map<String, Map<String, Place>> TABLE = readTable();

    private static List<Supplier<AbstractBuilder<? extends View, ?>>> builders() {
        List<Supplier<AbstractBuilder<? extends View, ?>>> builders = new ArrayList<>(List.of(
                Ethernet::builder,
                Vlan::builder,
                Ipv4::builder,
                Ipv6::builder,
                Udp::builder,
                Bth::builder,
                Deth::builder,
                Reth::builder,
                Aeth::builder,
                Grh::builder,
                Lrh::builder,
                MadHeader::builder,
                IpCmHeader::builder,
                NvmeRequest::builder,
                NvmeAccept::builder,
                NvmeReject::builder));
        Stream.of(MessageType.values()).forEach(type -> builders.add(type::builder));
        return builders;
    }

    @Provide
    Arbitrary<List<View>> oneOfEachLayer() {
        List<Arbitrary<View>> layers =
                builders().stream().map(Generators::<View>views).toList();
        return Combinators.combine(layers).as(views -> views).withoutEdgeCases();
    }

    @Property(seed = "1", tries = 30)
    void eachFieldIsReadFromItsOwnBitsAndWrittenToNoOthers(@ForAll("oneOfEachLayer") List<View> views)
            throws Exception {
        assertThat(views).map(view -> view.layout().name()).containsExactlyInAnyOrderElementsOf(TABLE.keySet());
        for (View view : views) {
            Map<String, Place> places = TABLE.get(view.layout().name());
            assertThat(view.fields()).map(Field::name).containsExactlyInAnyOrderElementsOf(places.keySet());
            for (Field field : view.fields()) {
                Place place = places.get(field.name());
                byte[] changed = place.inverted(view.toBytes());
                if (field.isNumber()) {
                    long value = place.read(view.toBytes()).longValue();
                    long other = place.read(changed).longValue();
                    assertThat(view.get(field)).as("%s", field).isEqualTo(value);
                    assertThat(view.toBuilder().set(field, other).build().toBytes())
                            .as("%s", field)
                            .isEqualTo(changed);
                    checkNamedMethods(view, field, value, other, changed);
                } else {
                    byte[] other =
                            Arrays.copyOfRange(changed, place.firstBit() / 8, (place.firstBit() + place.width()) / 8);
                    assertThat(new BigInteger(1, view.getBytes(field)))
                            .as("%s", field)
                            .isEqualTo(place.read(view.toBytes()));
                    assertThat(view.toBuilder().set(field, other).build().toBytes())
                            .as("%s", field)
                            .isEqualTo(changed);
                }
            }
        }
    }

    /** A field's own getter and setter, where they take a plain number, must use that field. */
    private static void checkNamedMethods(View view, Field field, long value, long other, byte[] changed)
            throws Exception {
        for (Method getter : view.getClass().getMethods()) {
            if (getter.getName().equals(field.name()) && getter.getReturnType().isPrimitive()) {
                assertThat(getter.invoke(view)).as("%s", getter).isEqualTo(as(getter.getReturnType(), value));
            }
        }
        AbstractBuilder<?, ?> builder = view.toBuilder();
        for (Method setter : builder.getClass().getMethods()) {
            if (setter.getName().equals(field.name()) && setter.getParameterTypes()[0].isPrimitive()) {
                setter.invoke(builder, as(setter.getParameterTypes()[0], other));
                assertThat(builder.build().toBytes()).as("%s", setter).isEqualTo(changed);
            }
        }
    }

    private static Object as(Class<?> type, long value) {
        return Map.<Class<?>, Object>of(boolean.class, value != 0, int.class, (int) value, long.class, value)
                .get(type);
    }

    private static Map<String, Map<String, Place>> readTable() {
        Map<String, Map<String, Place>> table = new HashMap<>();
        try (InputStream in = FieldPositionsTest.class.getResourceAsStream("/field-positions.txt")) {
            String text = new String(in.readAllBytes(), StandardCharsets.US_ASCII);
            for (Matcher layer = Pattern.compile("\\[(.+)]( le )?([^\\[]+)").matcher(text); layer.find(); ) {
                Map<String, Place> places = table.computeIfAbsent(layer.group(1), name -> new HashMap<>());
                Matcher field =
                        Pattern.compile("(\\S+) (\\d+)(?:\\.(\\d))?:(\\d+)").matcher(layer.group(3));
                while (field.find()) {
                    int first = 8 * Integer.parseInt(field.group(2))
                            + Integer.parseInt(Objects.toString(field.group(3), "0"));
                    places.put(
                            field.group(1), new Place(first, Integer.parseInt(field.group(4)), layer.group(2) != null));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return table;
    }
}

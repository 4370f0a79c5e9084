package io.rocecm.codec;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.invoke.MethodType;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Literal bytes and the value of each field in them, checked through the accessor and the setter of that name. */
final class Vector {
    private final byte[] bytes;
    private final Function<byte[], View> decoder;
    private final Map<String, Object> values = new LinkedHashMap<>();

    Vector(Function<byte[], View> decoder, String hex) {
        this.decoder = decoder;
        this.bytes = Samples.hex(hex);
    }

    Vector with(String name, Object value) {
        values.put(name, value);
        return this;
    }

    void check() throws ReflectiveOperationException {
        View decoded = decoder.apply(bytes);
        AbstractBuilder<?, ?> all = blank();
        List<Field> touched = new ArrayList<>();
        for (Map.Entry<String, Object> entry : values.entrySet()) {
            String name = entry.getKey();
            assertThat(get(decoded, name)).as(name).isEqualTo(entry.getValue());
            assertThat(get(blank().build(), name)).as(name).isNotEqualTo(entry.getValue());
            set(all, name, entry.getValue());

            // Set alone too, since two flags that are both true could be swapped unseen.
            View alone = set(blank(), name, entry.getValue()).build();
            assertThat(get(alone, name)).as(name).isEqualTo(entry.getValue());
            for (Difference difference : blank().build().diff(alone)) {
                assertThat(difference.field().name()).startsWith(name);
                touched.add(difference.field());
            }
        }
        assertThat(all.build().toBytes())
                .asHexString()
                .isEqualToIgnoringCase(HexFormat.of().formatHex(bytes));
        assertThat(all.build()).isEqualTo(decoded).hasSameHashCodeAs(decoded);
        assertThat(touched).as("the vector sets every field").containsExactlyInAnyOrderElementsOf(decoded.fields());
    }

    private AbstractBuilder<?, ?> blank() {
        return decoder.apply(new byte[bytes.length]).toBuilder();
    }

    private static Object get(View view, String name) throws ReflectiveOperationException {
        return view.getClass().getMethod(name).invoke(view);
    }

    private static AbstractBuilder<?, ?> set(AbstractBuilder<?, ?> builder, String name, Object value)
            throws ReflectiveOperationException {
        Class<?> type = value instanceof InetAddress
                ? InetAddress.class
                : MethodType.methodType(value.getClass()).unwrap().returnType();
        builder.getClass().getMethod(name, type).invoke(builder, value);
        return builder;
    }
}

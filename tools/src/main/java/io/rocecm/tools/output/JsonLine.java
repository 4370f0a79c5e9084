package io.rocecm.tools.output;

import com.fasterxml.jackson.core.JsonGenerator;
import io.rocecm.host.json.Fields;
import io.rocecm.host.json.Json;
import io.rocecm.host.json.JsonObject;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;

/** One JSON object, with its fields in the order given. */
public final class JsonLine implements Fields, JsonObject {
    private final Map<String, Object> fields = new LinkedHashMap<>();

    @Override
    public JsonLine with(String name, Object value) {
        fields.put(name, value);
        return this;
    }

    @Override
    public void writeTo(Fields target) {
        fields.forEach(target::with);
    }

    /** Seconds since 1970, to the microsecond. */
    public static BigDecimal seconds(Instant time) {
        return Json.seconds(time);
    }

    /** An enum constant as options and JSON spell it: {@code no-listener}. */
    public static String word(Enum<?> constant) {
        return Json.word(constant);
    }

    @Override
    public String toString() {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = Json.FACTORY.createGenerator(text)) {
            Json.write(json, this);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }
}

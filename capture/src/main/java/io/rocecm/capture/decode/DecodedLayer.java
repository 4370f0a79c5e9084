package io.rocecm.capture.decode;

import java.util.List;
import java.util.Optional;

/**
 * A header or message and the fields of it that were captured, in wire order.
 *
 * @param name such as {@code BTH} or {@code REQ}; unique within a frame, since a second tag is {@code VLAN 2}
 */
public record DecodedLayer(String name, List<DecodedField> fields) {
    public DecodedLayer {
        fields = List.copyOf(fields);
    }

    /** The field of that name, if the layer has it. */
    public Optional<DecodedField> field(String fieldName) {
        return fields.stream().filter(field -> field.name().equals(fieldName)).findFirst();
    }
}

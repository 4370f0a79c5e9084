package io.rocecm.ernic.qp;

import io.rocecm.ernic.data.Regions;
import io.rocecm.ernic.device.Device;
import io.rocecm.ernic.device.Settings;
import io.rocecm.ernic.device.Teardown;
import io.rocecm.ernic.map.Field;
import io.rocecm.ernic.map.Registers;
import io.rocecm.ernic.qp1.Qp1Rings;
import org.jspecify.annotations.Nullable;

/**
 * An opened device with all that the driver has set up on it.
 *
 * @param regions null without DMA memory
 * @param qp1 null unless we have brought the device up
 */
public record Driver(
        Device device, @Nullable Regions regions, @Nullable Qp1Rings qp1) {
    /** Stops a device that we have brought up, so that it no longer writes to our memory. */
    public void shutDown() {
        Registers registers = device.registers();
        Settings settings = device.settings();
        if (regions != null) {
            regions.close();
        }
        if (qp1 != null && !registers.isDead()) {
            new Teardown(registers.at(1), settings).reset();
            if (Device.enabledElsewhere(registers, settings).isEmpty()) {
                registers.change(Field.DEVICE_ENABLE, 0).write();
            }
        }
    }
}

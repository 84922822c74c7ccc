%YAML 1.2
--- !<tag:barectf.org,2020/3/config>
trace:
  type:
    $include: [stdint.yaml, stdmisc.yaml]
    # barectf copies only byte-aligned words as they are, so without those any host can write this.
    native-byte-order: big-endian
    $field-type-aliases:
      u1: {class: uint, size: 1, alignment: 1}
      u3: {class: uint, size: 3, alignment: 1}
      u5: {class: uint, size: 5, alignment: 1}
      u12: {class: uint, size: 12, alignment: 1}
      u27: {class: uint, size: 27, alignment: 1}
      u32: {class: uint, size: 32, alignment: 1}
      u64: {class: uint, size: 64, alignment: 1}
      s11: {class: sint, size: 11, alignment: 1}
      s19: {class: sint, size: 19, alignment: 1}
    $features:
      magic-field-type: u32
      data-stream-type-id-field-type: uint8
    clock-types:
      timer:
        frequency: 1000000000
        offset: {seconds: 1700000000}
        origin-is-unix-epoch: true
        $c-type: uint64_t
    data-stream-types:
      default:
        $is-default: true
        $default-clock-type-name: timer
        $features:
          packet:
            total-size-field-type: u32
            content-size-field-type: u32
            beginning-timestamp-field-type: u64
            end-timestamp-field-type: u64
            discarded-event-records-counter-snapshot-field-type: u32
          event-record:
            type-id-field-type: u5
            timestamp-field-type: u27
        event-record-types:
          gpio:
            payload-field-type:
              class: structure
              members:
                - port: u3
                - pin: u5
                - level: u1
          motion:
            payload-field-type:
              class: structure
              members:
                - x: s11
                - y: s11
                - z: s11
                - temperature: s19
          frame:
            payload-field-type:
              class: structure
              members:
                - kind:
                    field-type:
                      class: unsigned-enumeration
                      size: 2
                      alignment: 1
                      mappings: {DATA: [0], REMOTE: [1], ERROR: [[2, 3]]}
                - identifier:
                    field-type: {class: uint, size: 29, alignment: 1, preferred-display-base: hex}
                - data: {field-type: {class: uint, size: 61, alignment: 1}}
          scan:
            payload-field-type:
              class: structure
              members:
                - channel: u3
                - samples: {field-type: {class: static-array, length: 4, element-field-type: u12}}
          task:
            payload-field-type:
              class: structure
              members:
                - priority: u5
                - name: string

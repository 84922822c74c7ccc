%YAML 1.2
--- !<tag:barectf.org,2020/3/config>
trace:
  environment:
    board: demo
  type:
    $include: [stdint.yaml, stdreal.yaml, stdmisc.yaml]
    native-byte-order: little-endian
    uuid: 5d1c0a52-7b0e-4c58-9a57-2f6f1d3e8c41
    $features:
      magic-field-type: true
      uuid-field-type: true
    clock-types:
      timer:
        frequency: 1000000
        offset: {seconds: 1700000000}
        origin-is-unix-epoch: true
        $c-type: uint64_t
    data-stream-types:
      default:
        $is-default: true
        $default-clock-type-name: timer
        $features:
          event-record:
            type-id-field-type: uint16
        event-record-types:
          boot:
            payload-field-type:
              class: structure
              members:
                - version: string
                - reset_cause: {field-type: {class: uint, size: 32, preferred-display-base: hex}}
          irq_entry:
            payload-field-type:
              class: structure
              members:
                - line: uint8
          irq_exit:
            payload-field-type:
              class: structure
              members:
                - line: uint8
          motor:
            payload-field-type:
              class: structure
              members:
                - state:
                    field-type:
                      class: unsigned-enumeration
                      size: 8
                      mappings: {IDLE: [0], RUNNING: [1], FAULT: [[2, 255]]}
                - speed: int16
                - current: float
          adc:
            payload-field-type:
              class: structure
              members:
                - gain: double
                - samples: {field-type: {class: dynamic-array, element-field-type: uint16}}

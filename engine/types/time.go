package types

// MaxTimeSeconds is the greatest Time, 999:59:59. Its negative is the least.
const MaxTimeSeconds = 1000*3600 - 1

// Time is a time of day, or a short duration, in seconds.
var Time = &Type{Kind: KindTime}

// Time64 returns Time64(scale).
func Time64(scale int) (*Type, error) {
	if _, err := DateTime64(scale, nil); err != nil {
		return nil, err
	}
	return &Type{Kind: KindTime64, Scale: scale}, nil
}

// IsTimeOfDay reports whether t is a Time or Time64, which unlike the temporal types name no moment.
func (t *Type) IsTimeOfDay() bool { return t.Kind == KindTime || t.Kind == KindTime64 }

// Seconds returns the type of number that has the layout of a Time or Time64, and counts its seconds.
func (t *Type) Seconds() *Type {
	if t.Kind == KindTime {
		return Int32
	}
	return DecimalOfWidth(8, t.Scale)
}

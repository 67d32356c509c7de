package jsonwire

import "unsafe"

// pass checks and passes a value of any kind in its usual form: with no exponent or \u escape,
// no white space but spaces, and under 64 deep. It is Reader.Skip without the calls and the messages.
func (c Cursor) pass() Cursor {
	p, end := c.at, uintptr(c.end)
	open := uint64(1) // after a leading 1, a bit for each object (1) or array (0) that is open
	isName := false
value:
	if uintptr(p) >= end {
		return c.fail()
	}
	switch b := byteAt(p, 0); {
	case b == '"':
		for p = unsafe.Add(p, 1); ; {
			w := wordAt(p, 0)
			stops := special(w) &^ w // what is skipped need not be UTF-8
			if stops == 0 {
				p = unsafe.Add(p, 8)
			} else if p = unsafe.Add(p, firstMarked(stops)); byteAt(p, 0) == '"' {
				break
			} else if byteAt(p, 0) == '\\' && isEscapeLetter[byteAt(p, 1)] {
				p = unsafe.Add(p, 2)
			} else {
				return c.fail()
			}
			if uintptr(p) >= end {
				return c.fail()
			}
		}
		if isName {
			if byteAt(p, 1) != ':' {
				return c.fail()
			}
			p, isName = unsafe.Add(p, 2), false
			goto value
		}
		p = unsafe.Add(p, 1)
	case b == ' ':
		p = unsafe.Add(p, 1)
		goto value
	case isName:
		return c.fail()
	case b-'0' <= 9 || b == '-':
		if b == '-' {
			p = unsafe.Add(p, 1)
		}
		whole := digitRun(p)
		if whole == 0 || byteAt(p, 0) == '0' && whole > 1 {
			return c.fail()
		}
		if p = unsafe.Add(p, whole); byteAt(p, 0) == '.' && uintptr(p) < end {
			if p = unsafe.Add(p, 1+digitRun(unsafe.Add(p, 1))); byteAt(p, -1) == '.' {
				return c.fail()
			}
		}
		if continuesNumber[byteAt(p, 0)] {
			return c.fail()
		}
	case b == '{' || b == '[':
		if byteAt(p, 1) == b+2 { // its closing one
			p = unsafe.Add(p, 2)
			break
		}
		if int64(open) < 0 {
			return c.fail()
		}
		p, open, isName = unsafe.Add(p, 1), open<<1|uint64(b>>5&1), b == '{'
		goto value
	case uint32(wordAt(p, 0)) == 'n'|'u'<<8|'l'<<16|'l'<<24:
		p = unsafe.Add(p, 4)
	default:
		_, size := boolean(wordAt(p, 0))
		if size == 0 {
			return c.fail()
		}
		p = unsafe.Add(p, size)
	}
	for ; open != 1 && uintptr(p) < end; p = unsafe.Add(p, 1) {
		switch b := byteAt(p, 0); {
		case b == ',':
			p, isName = unsafe.Add(p, 1), open&1 == 1
			goto value
		case b == ']'+byte(open&1)<<5:
			open >>= 1
		case b != ' ':
			return c.fail()
		}
	}
	if open != 1 {
		return c.fail()
	}
	return Cursor{p, c.end}
}

// digitRun returns the number of digits at p, up to 16.
func digitRun(p unsafe.Pointer) int {
	if stops := nonDigits(wordAt(p, 0) ^ zeros); stops != 0 {
		return firstMarked(stops)
	}
	return 8 + firstMarked(nonDigits(wordAt(p, 8)^zeros))
}

var isEscapeLetter = func() (is [256]bool) {
	for _, letter := range []byte(escapeLetters) {
		is[letter] = true
	}
	return is
}()

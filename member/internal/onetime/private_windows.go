package onetime

import (
	"fmt"

	"golang.org/x/sys/windows"
)

// keepPrivate makes this user the owner of dir, and the only one who may use it or a socket in it.
func keepPrivate(dir string) error {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return err
	}
	descriptor, err := windows.SecurityDescriptorFromString("D:P(A;OICI;FA;;;" + user.User.Sid.String() + ")")
	if err != nil {
		return err
	}
	access, _, err := descriptor.DACL()
	if err != nil {
		return err
	}
	const parts = windows.OWNER_SECURITY_INFORMATION | windows.DACL_SECURITY_INFORMATION | windows.PROTECTED_DACL_SECURITY_INFORMATION
	if err := windows.SetNamedSecurityInfo(dir, windows.SE_FILE_OBJECT, parts, user.User.Sid, nil, access, nil); err != nil {
		return fmt.Errorf("%s cannot be made private to this user: %w", dir, err)
	}
	return nil
}

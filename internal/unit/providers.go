package unit

import (
	"path/filepath"
	"strings"

	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/files"
)

// providerVersions gathers, by provider address, the constraints of every module in the tree and
// the versions in the lock file.
func (u *Unit) providerVersions() map[string]provider.Requirement {
	required := map[string]provider.Requirement{}
	for _, module := range u.Tree {
		for name, declared := range module.RequiredProviders {
			address := module.ProviderAddress(name)
			requirement := required[address]
			for _, constraint := range declared.Versions {
				requirement.Constraints = append(requirement.Constraints, constraint.Text)
			}
			required[address] = requirement
		}
	}
	for address, locked := range u.lockedVersions() {
		requirement := required[address]
		requirement.Locked = locked
		required[address] = requirement
	}
	return required
}

// lockedVersions leaves it to readLock to report a lock file that cannot be read.
func (u *Unit) lockedVersions() map[string]string {
	versions, _ := files.Decode(u.Files, &u.Cache.Shared, "locked", filepath.Join(u.root, lockFile), func(found files.Content) (map[string]string, error) {
		file, err := found.File()
		if err != nil {
			return nil, err
		}
		versions := map[string]string{}
		if lock, _ := config.ParseLock(file); lock != nil {
			for source, locked := range lock.Providers {
				_, address, _ := strings.Cut(source, "/")
				if other, ok := versions[address]; ok && other != locked.Version {
					locked.Version = "" // the two registries disagree
				}
				versions[address] = locked.Version
			}
		}
		return versions, nil
	})
	return versions
}
